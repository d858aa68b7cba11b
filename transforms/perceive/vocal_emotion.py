"""The emotion in a voice, where it can be believed."""

import numpy as np

from gift.schemas.labels import Emotion, VoiceLabel
from gift.schemas.types import Share
from gift.transforms.perceive.classifiers import Classifier

_SURE_WHEN_UNFAMILIAR = 0.8
_SIGNS_NEEDED = 2
_SIGNS_OF_SADNESS = {VoiceLabel.QUIETER, VoiceLabel.LOWER, VoiceLabel.SLOWER}
_SIGNS_OF_AROUSAL = {VoiceLabel.HIGHER, VoiceLabel.LOUDER}


def vocal_emotion(
    model: Classifier[np.ndarray], samples: np.ndarray, deviations: set[VoiceLabel] | None
) -> list[Share] | None:
    """The distribution, or None to abstain. `deviations` is None where the speaker has too few lines for a norm."""
    shares, is_familiar = model.read(samples)
    if shares[0].probability < model.threshold:
        return None
    if is_familiar or (deviations is not None and is_borne_out(shares[0], deviations)):
        return shares
    return None


def is_borne_out(reading: Share, deviations: set[VoiceLabel]) -> bool:
    """On speech unlike its training data a head mistakes a speaker's ordinary manner for emotion, and is sure of it.

    There it is believed only where the line departs from that speaker's own norm as the emotion would make it.
    """
    if reading.probability < _SURE_WHEN_UNFAMILIAR:
        return False
    if reading.label == Emotion.NEUTRAL:
        return not deviations
    signs = _SIGNS_OF_SADNESS if reading.label == Emotion.SAD else _SIGNS_OF_AROUSAL
    return len(deviations & signs) >= _SIGNS_NEEDED
