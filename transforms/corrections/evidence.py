"""Relabels, retimes and removes evidence."""

from msgspec.structs import replace

from gift.schemas.corrections import Correction
from gift.schemas.cues import Cue
from gift.schemas.labels import Emotion, FaceLabel, Sentiment, SoundEvent, VoiceLabel
from gift.schemas.types import Evidence
from gift.transforms.corrections.anchors import evidence_at
from gift.transforms.corrections.clip_scene import ClipScene

REVIEWER = "a reviewer"  # The origin of what a person stated.
OF_PEOPLE_AND_TURNS = (Cue.PRESENCE, Cue.TURN, Cue.LINE)
# The labels that gift can word. A cue that is not here takes any text.
LABELS: dict[str, list[str]] = {
    Cue.EMOTION: list(Emotion),
    Cue.SENTIMENT: list(Sentiment),
    Cue.EVENT: list(SoundEvent),
    Cue.BROWS: [FaceLabel.BROWS_RAISED, FaceLabel.BROWS_LOWERED],
    Cue.HEAD: [FaceLabel.TURNED_LEFT, FaceLabel.TURNED_RIGHT],
    Cue.GAZE: [FaceLabel.LOOKING_AT, FaceLabel.TURNING_TO, FaceLabel.TURNING_FROM],
    Cue.PITCH: [VoiceLabel.HIGHER, VoiceLabel.LOWER],
    Cue.LOUDNESS: [VoiceLabel.LOUDER, VoiceLabel.QUIETER],
    Cue.PACE: [VoiceLabel.FASTER, VoiceLabel.SLOWER],
    Cue.AROUSAL: [VoiceLabel.ANIMATED, VoiceLabel.SUBDUED],
    **dict.fromkeys((Cue.SMILE, Cue.LAUGH), [FaceLabel.SMILING, FaceLabel.LAUGHING]),
    **dict.fromkeys((Cue.NOD, Cue.HEAD_SHAKE), [FaceLabel.NODDING, FaceLabel.SHAKING_HEAD]),
    **dict.fromkeys((Cue.MOUTH, Cue.PAUSE, Cue.ABSENCE, Cue.CROWD), []),
}
_CUE_OF_LABEL: dict[str, str] = {
    FaceLabel.SMILING: Cue.SMILE,
    FaceLabel.LAUGHING: Cue.LAUGH,
    FaceLabel.NODDING: Cue.NOD,
    FaceLabel.SHAKING_HEAD: Cue.HEAD_SHAKE,
}


def with_evidence_corrected(clip: ClipScene, correction: Correction) -> ClipScene:
    found = evidence_at(clip, correction.item) if correction.item else None
    if found is None:
        return clip
    others = [item for item in clip.evidence if item != found]
    if correction.action == "relabel":
        others.append(_relabelled(found, correction.text))
    elif correction.span and correction.span.overlap(clip.span) > 0:
        others.append(replace(found, start=correction.span.start, end=correction.span.end))
    return replace(clip, evidence=others)


def _relabelled(item: Evidence, label: str) -> Evidence:
    cue = _CUE_OF_LABEL.get(label, item.cue) if item.cue in _CUE_OF_LABEL.values() else item.cue
    return replace(
        item, cue=cue, label=label, confidence=None, distribution=[], origin=REVIEWER, labelled_by="reviewer"
    )
