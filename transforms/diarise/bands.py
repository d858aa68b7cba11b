"""The sound's strength in a few bands of pitch, from which the shape of the mouth can be guessed."""

import numpy as np

from gift.schemas.types import SAMPLE_RATE

STEPS_A_SECOND = 50
BAND_EDGES_HERTZ = (80, 550, 1000, 1650, 2800, 4700, 8000)
_WINDOW = 640
_COMPRESSION = 0.15


def band_levels(samples: np.ndarray) -> np.ndarray:
    """[steps, bands], the same however loud the recording is."""
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(samples, _WINDOW // 2), _WINDOW)
    power = np.abs(np.fft.rfft(frames[:: SAMPLE_RATE // STEPS_A_SECOND] * np.hanning(_WINDOW))) ** 2
    edges = np.array(BAND_EDGES_HERTZ) * _WINDOW // SAMPLE_RATE
    density = np.add.reduceat(power, edges[:-1], axis=1) / np.diff(edges)
    return (density / (np.quantile(density.sum(1), 0.9) + 1e-12)) ** _COMPRESSION


def stored_levels(stored: bytes) -> np.ndarray:
    return np.frombuffer(stored, np.float16).reshape(-1, len(BAND_EDGES_HERTZ) - 1).astype(np.float32)
