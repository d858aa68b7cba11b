"""Each frame's score for a smile."""

import numpy as np
from scipy import ndimage

from benchmarks.behaviour.other_ways.faces import Face

_FRAMES = 5


def by_network(face: Face) -> np.ndarray:
    return face.happy


def by_mesh(face: Face) -> np.ndarray:
    """The mouth's width, in eye widths."""
    return _smoothed(face.mouth.mouth_width)


def measures(face: Face) -> np.ndarray:
    width, happy = by_mesh(face), face.happy
    columns = [happy, ndimage.uniform_filter1d(happy, 2 * _FRAMES + 1), width, width > 0, width * happy]
    turned = np.abs(face.head.series.yaw)
    return np.column_stack([*columns, _smoothed(face.mouth.mouth_open), turned, face.has_the_floor(face.head.person)])


def _smoothed(values: list[float]) -> np.ndarray:
    return ndimage.median_filter(np.nan_to_num(values), _FRAMES, mode="nearest")
