"""How a face's pixels move between two frames. It needs no mesh, so it works in profile and on small faces."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from gift.transforms.networks.face_mesh import Region

_SIDE = 56
_MARGIN = 1.25
_Y, _X = (np.mgrid[:_SIDE, :_SIDE] + 0.5) * _MARGIN / _SIDE - _MARGIN / 2  # In face widths, from the centre.
_FACE = (_X / 0.36) ** 2 + (_Y / 0.46) ** 2 < 1
_UPPER_LIP = (np.abs(_X) < 0.2) & (_Y > 0) & (_Y < 0.18)
_JAW = (np.abs(_X) < 0.2) & (_Y > 0.28) & (_Y < 0.48)
_PLANE = np.column_stack([np.ones(_FACE.sum()), _X[_FACE], _Y[_FACE]])
_FIT_PLANE = np.linalg.pinv(_PLANE)


class Motion(NamedTuple):
    """In face widths. `deformation` is what no turn or shift of a flat picture explains."""

    across: float = 0.0
    down: float = 0.0
    jaw_drop: float = 0.0
    deformation: float = 0.0

    @property
    def shift(self) -> float:
        return math.hypot(self.across, self.down)


def face_motion(before: np.ndarray, after: np.ndarray, face: Region) -> Motion:
    """`face` is where it was in `before`."""
    view = face.scaled(_MARGIN)
    first, second = (cv2.cvtColor(view.crop(picture, _SIDE), cv2.COLOR_RGB2GRAY) for picture in (before, after))
    # Farnebäck's method finds little motion in a dim picture.
    gain = 50 / max(float(first[_FACE].std()), 8)
    first, second = (grey.astype(np.float32) * gain for grey in (first, second))
    flow = cv2.calcOpticalFlowFarneback(first, second, None, 0.5, 1, 7, 2, 5, 1.1, 0) * _MARGIN / _SIDE
    rigid = _FIT_PLANE @ flow[_FACE]
    left_over = np.linalg.norm(flow[_FACE] - _PLANE @ rigid, axis=1)
    jaw_drop = flow[_JAW, 1].mean() - flow[_UPPER_LIP, 1].mean()
    return Motion(float(rigid[0, 0]), float(rigid[0, 1]), float(jaw_drop), float(np.quantile(left_over, 0.9)))


def moved(face: Region, motion: Motion) -> Region:
    cos, sin = np.cos(face.angle) * face.size, np.sin(face.angle) * face.size
    x = face.x + cos * motion.across - sin * motion.down
    y = face.y + sin * motion.across + cos * motion.down
    return face._replace(x=float(x), y=float(y))
