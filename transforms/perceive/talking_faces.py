"""Talking bares teeth and rounds lips. While someone may be talking, an expression must last, or show a smile."""

from collections.abc import Sequence
from itertools import pairwise

from gift.schemas.cues import Cue
from gift.schemas.labels import Emotion
from gift.schemas.types import Evidence, Span, Timed

_SHARE_SPENT_TALKING = 0.5
_LEAST_SHARE_SMILING = 0.35
_BRIEFEST_WHILE_TALKING = 1.5  # Seconds.
_LEAST_CONFIDENCE_WHILE_TALKING = 0.75
_LONGEST_BREATH = 1.0  # Seconds. The mouth stays set for speech through a pause this short.


def without_speech_movements(evidence: Sequence[Evidence]) -> list[Evidence]:
    """A smile goes with the happy expression that it was too brief to bear out."""
    doubted = [item for item in evidence if _may_be_speech(item, evidence)]
    doubted_happy = [item for item in doubted if item.label == Emotion.HAPPY]

    def is_doubted_smile(item: Evidence) -> bool:
        return item.cue == Cue.SMILE and any(
            happy.person == item.person and happy.overlap(item) > 0 for happy in doubted_happy
        )

    return [item for item in evidence if item not in doubted and not is_doubted_smile(item)]


def _breaths(turns: Sequence[Evidence]) -> list[Span]:
    return [
        Span(before.end, after.start)
        for before, after in pairwise(sorted(turns, key=lambda turn: turn.start))
        if before.speaker == after.speaker and 0 < after.start - before.end <= _LONGEST_BREATH
    ]


def _may_be_speech(item: Evidence, evidence: Sequence[Evidence]) -> bool:
    if item.modality != "face" or item.cue != Cue.EMOTION or item.label == Emotion.NEUTRAL:
        return False

    def seconds_within(spans: Sequence[Timed]) -> float:
        return sum(max(0, item.overlap(span)) for span in spans)

    # A turn that is tied to no face may be this one's.
    turns = [other for other in evidence if other.cue == Cue.TURN and other.person in (item.person, None)]
    if seconds_within([*turns, *_breaths(turns)]) <= _SHARE_SPENT_TALKING * item.seconds:
        return False
    if item.label == Emotion.HAPPY:
        smiles = [other for other in evidence if other.cue == Cue.SMILE and other.person == item.person]
        return seconds_within(smiles) < _LEAST_SHARE_SMILING * item.seconds
    if item.label == Emotion.SURPRISED:
        return True  # An open mouth under lifted brows is how people stress words, and it can last a whole turn.
    is_unsure = item.confidence is not None and item.confidence < _LEAST_CONFIDENCE_WHILE_TALKING
    return is_unsure or item.seconds < _BRIEFEST_WHILE_TALKING
