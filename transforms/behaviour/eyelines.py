"""Where a head looks, left or right, at each of its frames."""

import numpy as np
from scipy import ndimage

from gift.transforms.behaviour.heads import Head, filled

_SMOOTHING_FRAMES = 3


def eyeline(head: Head) -> np.ndarray:
    """Degrees from the camera, positive to the right of the frame. NaN where it is unknown."""
    yaw = filled(head.series.yaw, 3)
    return np.where(
        np.isfinite(yaw), ndimage.median_filter(np.nan_to_num(yaw), _SMOOTHING_FRAMES, mode="nearest"), np.nan
    )
