"""Each frame's score for a nod."""

import numpy as np
from scipy import ndimage

from benchmarks.behaviour.other_ways.faces import Face
from gift.transforms.behaviour.heads import filled

_FRAMES = 7


def by_pixels(face: Face) -> np.ndarray:
    """Hundredths of a face width that it goes both up and down, beyond its sway."""
    series = face.head.series
    return 100 * (_to_and_fro(series.down) - _to_and_fro(series.across))


def by_mesh(face: Face) -> np.ndarray:
    """Degrees that it tilts both up and down, beyond its turning."""
    series = face.head.series
    return _to_and_fro(_steps(series.pitch)) - _to_and_fro(_steps(series.yaw))


def measures(face: Face) -> np.ndarray:
    series = face.head.series
    moves = [100 * np.array(series.down), 100 * np.array(series.across), _steps(series.pitch), _steps(series.yaw)]
    swings = [_to_and_fro(move, frames) for move in moves for frames in (_FRAMES, 2 * _FRAMES - 1)]
    drifts = [np.abs(_summed(move, _FRAMES)) for move in moves]
    return np.column_stack([*np.log1p(np.abs([*swings, *drifts])), face.has_the_floor(face.head.person)])


def _steps(angles: list[float]) -> np.ndarray:
    return np.diff(filled(angles, 1), prepend=np.nan)


def _summed(steps: list[float] | np.ndarray, frames: int) -> np.ndarray:
    return ndimage.convolve1d(np.nan_to_num(steps), np.ones(frames), mode="constant")


def _to_and_fro(steps: list[float] | np.ndarray, frames: int = _FRAMES) -> np.ndarray:
    return (_summed(np.abs(steps), frames) - np.abs(_summed(steps, frames))) / 2
