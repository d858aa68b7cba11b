"""A poster, a photo or a statue is no person. Nor is an animal, or a pattern that was taken for a face."""

from collections.abc import Mapping

import numpy as np

from gift.transforms.elements import FaceSeries

FACE_OR_NOT = {
    "face": ["a human face", "a person's head in profile", "a blurry face"],
    "hand": ["a hand", "an arm"],
    "cloth": ["clothing", "a logo"],
    "animal": ["a dog", "a cat", "a monkey"],
    "thing": ["an object", "flowers", "a blurry pattern"],
}
STATUE_OR_NOT = {
    "statue": ["a statue", "a marble bust", "a bronze sculpture"],
    "person": ["a person", "a human face", "a blurry face"],
}
_SELDOM_MESHED = 0.7
_LEAST_FACE_CHANCE, _SURE_OF_ANIMAL, _SURE_OF_STATUE = 0.25, 0.5, 0.95
_FEWEST_FRAMES = 18
_AT_REST, _AT_LIVELIEST = 0.4, 0.9  # Quantiles.
_LEAST_STIRRING = 0.0009  # In face widths a frame.
_SLIP_OF_MOTION = 0.12  # What the optical flow gets wrong of a flat picture's own motion.


def is_no_face(series: FaceSeries, chances: Mapping[str, float]) -> bool:
    if chances["animal"] >= _SURE_OF_ANIMAL:  # The mesh fits a monkey's face too.
        return True
    return bool(np.isfinite(series.mouth_open).mean() < _SELDOM_MESHED and chances["face"] < _LEAST_FACE_CHANCE)


def is_statue(chances: Mapping[str, float]) -> bool:
    return chances["statue"] >= _SURE_OF_STATUE


def is_flat_picture(series: FaceSeries) -> bool:
    """A living face now and then blinks or shifts within itself. A picture has only the camera's motion and noise."""
    if len(series.times) < _FEWEST_FRAMES:
        return False
    own = np.maximum(np.array(series.deformation) - _SLIP_OF_MOTION * np.array(series.shift), 0)
    measured = own[np.isfinite(own)]
    if len(measured) < _FEWEST_FRAMES / 2:  # A video with few frames: either it changes at all, or it does not.
        return bool(measured.max(initial=0) < 2 * _LEAST_STIRRING)
    at_rest, at_liveliest = np.quantile(measured, [_AT_REST, _AT_LIVELIEST])
    return bool(at_liveliest - at_rest < _LEAST_STIRRING)
