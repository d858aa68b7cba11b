"""Ties a voice to a face, only where the mouth shows it."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import uniform_filter1d

from gift.schemas.types import SAMPLE_RATE, Timed
from gift.transforms.elements import Mouth
from gift.transforms.perceive.power import power_by_step

_MOVING = 0.012  # Standard deviation of the mouth's quick movements, in eye widths.
_IN_STEP = 0.15  # Correlation with the loudness.
_STEPS_A_SECOND, _SMOOTHING_STEPS = 100, 8
_MARGIN_SECONDS = 0.2
_FEWEST_FRAMES = 9
_TREND_FRAMES = 11
_SOUND_LAGS = (-0.04, 0.02, 0.08, 0.14)  # Seconds; lips tend to move before the sound.
_SHARE_OF_LINE_SEEN = 0.6


def loudness_curve(samples: np.ndarray) -> np.ndarray:
    """The amplitude of every 10 ms."""
    power = power_by_step(samples, SAMPLE_RATE // _STEPS_A_SECOND)
    return np.maximum(uniform_filter1d(power, _SMOOTHING_STEPS), 0) ** 0.25


def synchrony(mouth: Mouth, spans: Sequence[Timed], loudness: np.ndarray, clip_start: float) -> tuple[float, float]:
    """(how much the mouth moves in the spans, how well that follows the loudness); zeros if it is seen too little."""
    times, openness = np.array(mouth.times), np.array(mouth.openness)
    inside = np.array([any(span.holds(time, _MARGIN_SECONDS) for span in spans) for time in times], bool)
    if inside.sum() < _FEWEST_FRAMES:
        return 0.0, 0.0

    def detrended(curve: np.ndarray) -> np.ndarray:
        return (curve - uniform_filter1d(curve, _TREND_FRAMES, mode="nearest"))[inside]

    moves = detrended(openness)
    clock = clip_start + np.arange(len(loudness)) / _STEPS_A_SECOND
    sounds = [detrended(np.interp(times + lag, clock, loudness)) for lag in _SOUND_LAGS]
    agreement = max(moves @ sound / (np.linalg.norm(moves) * np.linalg.norm(sound) + 1e-9) for sound in sounds)
    return float(moves.std()), float(agreement)


def speaking_face(
    line: Timed, same_voice: Sequence[Timed], mouths: Sequence[Mouth], loudness: np.ndarray, clip_start: float
) -> str | None:
    """The one face whose mouth moves through this line, and in step with this voice over the whole clip."""
    candidates = []
    for mouth in mouths:
        seen = [time for time in mouth.times if line.holds(time)]
        if seen and seen[-1] - seen[0] >= _SHARE_OF_LINE_SEEN * line.seconds:
            movement = synchrony(mouth, [line], loudness, clip_start)[0]
            agreement = synchrony(mouth, same_voice, loudness, clip_start)[1]
            if movement >= _MOVING and agreement >= _IN_STEP:
                candidates.append(mouth.person)
    return candidates[0] if len(candidates) == 1 else None
