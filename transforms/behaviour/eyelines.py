"""Where a head points, left or right, at each of its frames."""

import numpy as np
from scipy import ndimage

from gift.transforms.behaviour.heads import Head, filled

_SMOOTHING_FRAMES = 3
_FRAMES_BRIDGED = 2
_FACING_IN_PROFILE = 0.5  # A bowed head, which loses the mesh too, stays below it.
# Degrees.
_PROFILE = 70
_BOWED = 12  # Below the head's usual pitch.


def eyeline(head: Head) -> np.ndarray:
    """Degrees from the camera, positive to the right of the frame. NaN where it is unknown."""
    yaw, facing = np.array(head.series.yaw), np.array(head.series.facing)
    in_profile = np.isnan(yaw) & (np.abs(facing) > _FACING_IN_PROFILE)
    return _smoothed(filled(np.where(in_profile, np.sign(facing) * _PROFILE, yaw), _FRAMES_BRIDGED))


def is_bowed(head: Head) -> np.ndarray:
    pitch = np.array(head.series.pitch)
    if np.isnan(pitch).all():
        return np.zeros(len(pitch), bool)
    return _smoothed(pitch) > np.nanmedian(pitch) + _BOWED


def _smoothed(values: np.ndarray) -> np.ndarray:
    smooth = ndimage.median_filter(filled(values, len(values)), _SMOOTHING_FRAMES, mode="nearest")
    return np.where(np.isnan(values), np.nan, smooth)
