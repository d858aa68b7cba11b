"""What surely does not happen. That a perceiver saw nothing is not enough, as each misses much."""

import itertools

from gift.schemas.cues import Cue
from gift.schemas.labels import Emotion
from gift.schemas.types import Evidence, Timed, Turn
from gift.transforms.elements import Perceived

_LONGEST_UNREAD_SECONDS = 0.6
_HAPPIEST_READING, _HAPPIEST_MEAN = 0.35, 0.12  # Probabilities.
_SHORTEST_SPEECH_SECONDS = 0.3


def no_smile(scene: Perceived, person: str, span: Timed) -> list[Evidence]:
    """The stretches in view that show it: the face is read all through the span, and never as happy."""
    own = [item for item in scene.evidence if item.person == person and item.overlap(span) > 0]
    if any(
        item.cue in (Cue.SMILE, Cue.LAUGH) or (item.modality, item.label) == ("face", Emotion.HAPPY) for item in own
    ):
        return []
    happiness = {
        time: sum(share.probability for share in shares if share.label == Emotion.HAPPY)
        for track in scene.tracks
        if track.person == person
        for time, shares in zip(track.expression_times, track.expressions, strict=True)
        if span.holds(time)
    }
    times = [span.start, *sorted(happiness), span.end]
    if not happiness or any(after - before > _LONGEST_UNREAD_SECONDS for before, after in itertools.pairwise(times)):
        return []
    if max(happiness.values()) > _HAPPIEST_READING or sum(happiness.values()) / len(happiness) > _HAPPIEST_MEAN:
        return []
    return [item for item in own if item.cue == Cue.PRESENCE]


def no_interruption(scene: Perceived, person: str, span: Timed) -> list[Evidence]:
    """The others' speech that shows it: no voice that may be theirs is heard over any."""
    if any(turn.person in (person, None) and turn.overlaps and turn.overlap(span) > 0 for turn in scene.turns):
        return []
    return [
        item for item in scene.evidence if item.cue == Cue.TURN and item.person != person and item.overlap(span) > 0
    ]


def no_speech(scene: Perceived, person: str, span: Timed) -> list[Evidence]:
    """The stretches in view that show it. A voice whose owner is unsure may be theirs."""
    heard: list[Turn | Evidence] = [
        *scene.turns,
        *(item for item in scene.evidence if item.cue in (Cue.TURN, Cue.LINE)),
    ]
    if any(item.person in (person, None) and item.overlap(span) >= _SHORTEST_SPEECH_SECONDS for item in heard):
        return []
    own = [item for item in scene.evidence if item.person == person and item.overlap(span) > 0]
    return [item for item in own if item.cue == Cue.PRESENCE]
