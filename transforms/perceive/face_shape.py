"""Measures of a face's shape and pose, from its mesh."""

from typing import NamedTuple

import numpy as np

# Points of MediaPipe's mesh. Right and left are the person's own.
_RIGHT_EYE_OUTER, _LEFT_EYE_OUTER = 33, 263
_EYE_CORNERS = [33, 133, 263, 362]
_UPPER_LIDS, _LOWER_LIDS = [159, 386], [145, 374]
_MID_BROWS, _INNER_BROWS = [105, 334, 66, 296], [55, 285, 107, 336]
_RIGHT_BROW_INNER, _LEFT_BROW_INNER = 55, 285
_FOREHEAD, _UNDER_NOSE = [10, 151], [2, 164]
_NOSE_BASE, _UPPER_LIP_TOP = 2, 0
_UPPER_LIP, _LOWER_LIP = 13, 14
_MOUTH_RIGHT, _MOUTH_LEFT = 61, 291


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

    @property
    def lengths(self) -> tuple[float, ...]:
        """All but the two angles."""
        return self[:-2]


def measure(landmarks: np.ndarray) -> Shape:
    across = landmarks[_LEFT_EYE_OUTER] - landmarks[_RIGHT_EYE_OUTER]
    unit = np.linalg.norm(across)
    across = across / unit
    down = landmarks[_UNDER_NOSE].mean(0) - landmarks[_FOREHEAD].mean(0)  # Not the chin, which moves with speech.
    down -= across * (down @ across)
    down /= np.linalg.norm(down)
    x, y = landmarks @ across / unit, landmarks @ down / unit
    eyes = y[_EYE_CORNERS].mean()
    return Shape(
        mouth_width=float(x[_MOUTH_LEFT] - x[_MOUTH_RIGHT]),
        corner_lift=float(y[_UPPER_LIP] - y[[_MOUTH_RIGHT, _MOUTH_LEFT]].mean()),
        mouth_open=float(y[_LOWER_LIP] - y[_UPPER_LIP]),
        upper_lip_lift=float(y[_NOSE_BASE] - y[_UPPER_LIP_TOP]),
        brow_height=float(eyes - y[_MID_BROWS].mean()),
        inner_brow_height=float(eyes - y[_INNER_BROWS].mean()),
        brow_gap=float(x[_LEFT_BROW_INNER] - x[_RIGHT_BROW_INNER]),
        eye_open=float(y[_LOWER_LIDS].mean() - y[_UPPER_LIDS].mean()),
        yaw=float(np.degrees(np.arcsin(across[2]))),
        pitch=float(np.degrees(np.arcsin(down[2]))),
    )
