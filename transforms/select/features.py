"""What a clip sounds and looks like at each moment, as rows of numbers whose signs outlast re-encoding.

A row depends only on the second or so around its moment, so it is the same wherever the clip was cut.
A row of zeros says that there is nothing to go by: silence, a steady tone, no movement, or a blank picture.
"""

import io

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gift.schemas.types import SAMPLE_RATE
from gift.transforms.clip import ClipView
from gift.transforms.elements import MINIATURE_SIDE

MOMENTS_A_SECOND = 25
SOUND_BITS, MOTION_BITS, LOOK_BITS = 32, 32, 128

_WINDOW = 2048
_WINDOWS_AT_ONCE = 500
_EDGE = 3  # Moments whose window reaches beyond the clip, and would hear its cut as an event.
_LOWEST_HZ, _HIGHEST_HZ = 200, 3500
_QUIETEST_POWER = 1e-8  # Of a band, where full scale is 1.
_MASKED_SHARE = 1e-3  # A codec does not keep a band this far below the loudest.
_SOUND_SPREAD = 4.0  # In moments, as are the other spreads.
_LEAST_SOUND_CHANGE = 0.01

_LEAST_CONTRAST = 0.2  # These three are in grey levels, out of 255.
_LEAST_DETAIL = 0.01
_NOISY_STEP = 0.15
_MOTION_SPREAD, _DRIFT_SPREAD = 3.5, 12.0
_LEAST_MOTION = 0.004


def sound_rows(samples: np.ndarray, moments: int) -> np.ndarray:
    """How the slope between neighbouring bands of the spectrum changes, after Haitsma and Kalker."""
    if not samples.any():
        return np.zeros((moments, SOUND_BITS))
    edge = min(_EDGE, (moments - 1) // 2)
    power = _band_power(samples, moments)[np.arange(moments).clip(edge, moments - 1 - edge)]
    floor = _QUIETEST_POWER + _MASKED_SHARE * power.max(axis=1, keepdims=True)
    slopes = np.diff(np.log(power + floor), axis=1)
    change = np.diff(_smoothed(slopes, _SOUND_SPREAD), axis=0, prepend=np.nan)
    return _blanked(np.nan_to_num(change), _LEAST_SOUND_CHANGE)


def picture_rows(clip: ClipView, moments: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows of motion, and those of the look."""
    times, miniatures = _miniatures(clip)
    if not times:
        return np.zeros((moments, MOTION_BITS)), np.zeros((moments, LOOK_BITS))
    cosines = _cosines(miniatures.astype(np.float32))
    now = clip.ref.start + np.arange(moments) / MOMENTS_A_SECOND
    on_screen = np.maximum(np.searchsorted(times, now, side="right") - 1, 0)
    look = _blanked(cosines[on_screen], _LEAST_CONTRAST)
    # The cosines that a plain or symmetric picture lacks would otherwise get their signs from noise.
    look[np.abs(look) < _LEAST_DETAIL] = 0
    return _motion(cosines[:, :MOTION_BITS], np.array(times), now), look


def _band_power(samples: np.ndarray, moments: int) -> np.ndarray:
    hop = SAMPLE_RATE // MOMENTS_A_SECOND
    missing = max(0, moments * hop - len(samples))
    padded = np.pad(samples, (_WINDOW // 2, _WINDOW // 2 + missing))
    windows = sliding_window_view(padded, _WINDOW)[::hop][:moments]
    taper = (np.hanning(_WINDOW) / _WINDOW).astype(np.float32)
    edges = np.geomspace(_LOWEST_HZ, _HIGHEST_HZ, SOUND_BITS + 2) * _WINDOW / SAMPLE_RATE
    parts = []
    for first in range(0, moments, _WINDOWS_AT_ONCE):
        spectra = np.abs(np.fft.rfft(windows[first : first + _WINDOWS_AT_ONCE] * taper)) ** 2
        parts.append(np.add.reduceat(spectra, edges.astype(int), axis=1)[:, :-1])
    return np.concatenate(parts)


def _miniatures(clip: ClipView) -> tuple[list[float], np.ndarray]:
    from PIL import Image

    if len(miniatures := clip.miniatures):
        return clip.timeline.preview_times, miniatures
    images = (Image.open(io.BytesIO(frame)).convert("L") for frame in clip.frames)
    shrunk = [image.resize((MINIATURE_SIDE, MINIATURE_SIDE), Image.Resampling.BOX) for image in images]
    return clip.timeline.frame_times, np.array(shrunk)


def _cosines(miniatures: np.ndarray) -> np.ndarray:
    """Each picture's discrete cosine transform, coarsest first and without its mean."""
    steps = np.arange(MINIATURE_SIDE)
    basis = np.cos(np.pi * np.outer(steps, steps + 0.5) / MINIATURE_SIDE) / MINIATURE_SIDE
    coarsest = np.argsort(np.add.outer(steps**2, steps**2), axis=None, kind="stable")
    transformed = basis @ miniatures @ basis.T
    return transformed.reshape(len(miniatures), -1)[:, coarsest[1 : LOOK_BITS + 1]]


def _motion(cosines: np.ndarray, times: np.ndarray, now: np.ndarray) -> np.ndarray:
    steps = np.diff(cosines, axis=0, prepend=cosines[:1])
    # Every step counts alike. Else a cut would drown the rest, and a show cuts between the same two cameras all day.
    directions = steps / (strength(steps)[:, None] + _NOISY_STEP)
    path = np.stack([np.interp(now, times, column) for column in directions.cumsum(axis=0).T], axis=1)
    velocity = np.diff(path, axis=0, prepend=path[:1])
    # One second of a steady pan is like any other, so the drift is taken out.
    return _blanked(_smoothed(velocity, _MOTION_SPREAD) - _smoothed(velocity, _DRIFT_SPREAD), _LEAST_MOTION)


def _smoothed(rows: np.ndarray, spread: float) -> np.ndarray:
    from scipy.ndimage import gaussian_filter1d

    return gaussian_filter1d(rows, spread, axis=0)


def strength(rows: np.ndarray) -> np.ndarray:
    return np.sqrt(np.square(rows).mean(axis=1))


def _blanked(rows: np.ndarray, least: float) -> np.ndarray:
    return np.where(strength(rows)[:, None] < least, 0, rows)
