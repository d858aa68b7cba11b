"""Tells a hum, a test tone or a dial tone from a sound that someone makes."""

import numpy as np

from gift.schemas.types import SAMPLE_RATE

_WINDOW_SAMPLES = SAMPLE_RATE // 5
_MOST_CHANGE = 0.002  # Of the power. So small that a laugh under a loud hum is still a change.


def is_steady_tone(samples: np.ndarray) -> bool:
    """Whether most windows have one and the same spectrum. Noise does not, nor does a voice."""
    if len(samples) < 2 * _WINDOW_SAMPLES:
        return False
    windows = np.lib.stride_tricks.sliding_window_view(samples, _WINDOW_SAMPLES)[::_WINDOW_SAMPLES]
    spectra = np.abs(np.fft.rfft(windows * np.hanning(_WINDOW_SAMPLES)))
    usual = np.median(spectra, axis=0)
    return bool(np.median(np.square(spectra - usual).sum(1)) < _MOST_CHANGE * np.square(usual).sum())
