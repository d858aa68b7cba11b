"""Ties a voice to a face, only where the mouth shows it."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import uniform_filter1d

from gift.schemas.types import SAMPLE_RATE, Timed
from gift.transforms.elements import Mouth

_MOVING = 0.012  # Standard deviation of the mouth's quick movements, in eye widths.
_IN_STEP = 0.15


def loudness_curve(samples: np.ndarray) -> np.ndarray:
    """The amplitude of every 10 ms."""
    step = SAMPLE_RATE // 100
    power = np.square(samples[: len(samples) // step * step]).reshape(-1, step).mean(1)
    return np.maximum(uniform_filter1d(power, 8), 0) ** 0.25


def synchrony(mouth: Mouth, spans: Sequence[Timed], loudness: np.ndarray, origin: float) -> tuple[float, float]:
    """(how much the mouth moves in the spans, how well that follows the loudness); zeros if it is seen too little."""
    times, openness = np.array(mouth.times), np.array(mouth.openness)
    inside = np.array([any(span.holds(time, 0.2) for span in spans) for time in times], bool)
    if inside.sum() < 9:
        return 0.0, 0.0

    def quick(curve: np.ndarray) -> np.ndarray:
        return (curve - uniform_filter1d(curve, 11, mode="nearest"))[inside]

    moves = quick(openness)
    clock = origin + np.arange(len(loudness)) / 100
    sounds = [quick(np.interp(times + lag, clock, loudness)) for lag in (-0.04, 0.02, 0.08, 0.14)]
    agreement = max(moves @ sound / (np.linalg.norm(moves) * np.linalg.norm(sound) + 1e-9) for sound in sounds)
    return float(moves.std()), float(agreement)


def speaking_face(
    line: Timed, same_voice: Sequence[Timed], mouths: Sequence[Mouth], loudness: np.ndarray, origin: float
) -> str | None:
    """The one face whose mouth moves through this line, and in step with this voice over the whole clip."""
    candidates = []
    for mouth in mouths:
        seen = [time for time in mouth.times if line.holds(time)]
        if seen and seen[-1] - seen[0] >= 0.6 * line.seconds:
            movement = synchrony(mouth, [line], loudness, origin)[0]
            agreement = synchrony(mouth, same_voice, loudness, origin)[1]
            if movement >= _MOVING and agreement >= _IN_STEP:
                candidates.append(mouth.person)
    return candidates[0] if len(candidates) == 1 else None
