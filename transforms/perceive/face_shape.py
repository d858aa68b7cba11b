"""Measures of a face's shape and pose, from its mesh."""

from typing import NamedTuple

import numpy as np


class Shape(NamedTuple):
    """Lengths are in units of the distance between the outer eye corners, after undoing the head's rotation."""

    mouth_width: float
    corner_lift: float
    mouth_open: float
    upper_lip_lift: float
    brow_height: float
    inner_brow_height: float
    brow_gap: float
    eye_open: float
    yaw: float  # Degrees; positive faces the right of the frame.
    pitch: float


def measure(landmarks: np.ndarray) -> Shape:
    across = landmarks[263] - landmarks[33]
    unit = np.linalg.norm(across)
    across = across / unit
    down = landmarks[[2, 164]].mean(0) - landmarks[[10, 151]].mean(0)  # Not the chin, which moves with speech.
    down -= across * (down @ across)
    down /= np.linalg.norm(down)
    x, y = landmarks @ across / unit, landmarks @ down / unit
    eyes = y[[33, 133, 263, 362]].mean()
    return Shape(
        mouth_width=float(x[291] - x[61]),
        corner_lift=float(y[13] - y[[61, 291]].mean()),
        mouth_open=float(y[14] - y[13]),
        upper_lip_lift=float(y[2] - y[0]),
        brow_height=float(eyes - y[[105, 334, 66, 296]].mean()),
        inner_brow_height=float(eyes - y[[55, 285, 107, 336]].mean()),
        brow_gap=float(x[285] - x[55]),
        eye_open=float(y[[145, 374]].mean() - y[[159, 386]].mean()),
        yaw=float(np.degrees(np.arcsin(across[2]))),
        pitch=float(np.degrees(np.arcsin(down[2]))),
    )
