"""A poster, a photo or a statue is no person, and neither is a pattern that the detector took for a face."""

from collections.abc import Mapping

import numpy as np

from gift.transforms.elements import FaceSeries

FACE_OR_NOT = {
    "face": ["a human face", "a person's head in profile", "a blurry face"],
    "hand": ["a hand", "an arm"],
    "cloth": ["clothing", "a logo"],
    "thing": ["an object", "flowers", "a blurry pattern"],
}
STATUE_OR_NOT = {
    "statue": ["a statue", "a marble bust", "a bronze sculpture"],
    "person": ["a person", "a human face", "a blurry face"],
}
_SELDOM_MESHED = 0.5
_LEAST_FACE_CHANCE, _SURE_OF_STATUE = 0.25, 0.95
_FEWEST_FRAMES = 10
_LIVELIEST_SHARE = 0.9
_STILLEST_LIVING_FACE = 0.001  # In face widths a frame.
_SLIP_OF_MOTION = 0.12  # What the optical flow gets wrong of a flat picture's own motion.


def is_no_face(series: FaceSeries, chances: Mapping[str, float]) -> bool:
    return bool(np.isfinite(series.mouth_open).mean() < _SELDOM_MESHED and chances["face"] < _LEAST_FACE_CHANCE)


def is_statue(chances: Mapping[str, float]) -> bool:
    return chances["statue"] >= _SURE_OF_STATUE


def is_flat_picture(series: FaceSeries) -> bool:
    """A living face blinks and shifts within itself. A picture only moves as a whole, with the camera."""
    if len(series.times) < _FEWEST_FRAMES:
        return False
    own = np.array(series.deformation) - _SLIP_OF_MOTION * np.array(series.shift or 0)
    measured = own[np.isfinite(own)]
    return not len(measured) or bool(np.quantile(measured, _LIVELIEST_SHARE) < _STILLEST_LIVING_FACE)
