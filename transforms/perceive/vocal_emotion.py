"""The rules that hold back a reading of a voice's emotion."""

from collections.abc import Sequence

from gift.schemas.labels import Emotion, VoiceLabel
from gift.schemas.types import Share
from gift.transforms.perceive.prosody import LINES_FOR_A_NORM

_SURE_DESPITE_MANNER = 0.9
_TRUE_OF_A_MANNER = {Emotion.NEUTRAL, VoiceLabel.ANIMATED, VoiceLabel.SUBDUED}
_SURE_WHEN_UNFAMILIAR = 0.8
_SIGNS_NEEDED = 2
_SIGNS_OF_SADNESS = {VoiceLabel.QUIETER, VoiceLabel.LOWER, VoiceLabel.SLOWER}
_SIGNS_OF_AROUSAL = {VoiceLabel.HIGHER, VoiceLabel.LOUDER}


def is_usual_manner(reading: Share, others: Sequence[Share]) -> bool:
    """A lecturer sounds angry in every line, and a soft voice sad: what half of a speaker's lines share is doubted."""
    if reading.label in _TRUE_OF_A_MANNER or reading.probability >= _SURE_DESPITE_MANNER:
        return False
    alike = sum(other.label == reading.label for other in others)
    return len(others) >= LINES_FOR_A_NORM and 2 * alike >= len(others)


def is_borne_out(reading: Share, deviations: set[VoiceLabel]) -> bool:
    """On speech unlike its training data a head for release 4b6b8fe is often wrong, and sure of it.

    There it is believed only where the line departs from that speaker's own norm as the emotion would make it.
    """
    if reading.probability < _SURE_WHEN_UNFAMILIAR:
        return False
    if reading.label == Emotion.NEUTRAL:
        return not deviations
    signs = _SIGNS_OF_SADNESS if reading.label == Emotion.SAD else _SIGNS_OF_AROUSAL
    return len(deviations & signs) >= _SIGNS_NEEDED
