"""What a video was searched for and lacks, so that an answer can say so and cite it."""

from collections.abc import Sequence

from gift.schemas.cues import Cue
from gift.schemas.labels import Absence
from gift.schemas.types import Evidence
from gift.transforms.clip import ClipView
from gift.transforms.perceive.perceiver import MEASURED


def absences(clip: ClipView, perceived: Sequence[Evidence], *, sought_faces: bool) -> list[Evidence]:
    if clip.ref.media != "video":
        return []
    lacking = []
    if sought_faces and not any(item.cue == Cue.PRESENCE for item in perceived):
        lacking.append(Absence.NO_FACE)
    if not (clip.transcript.words or clip.transcript.speech):
        lacking.append(Absence.NO_SPEECH)
    start, end = clip.ref.start, clip.ref.end
    return [Evidence(start, end, modality="scene", cue=Cue.ABSENCE, label=label, origin=MEASURED) for label in lacking]
