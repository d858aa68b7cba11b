"""A picture that is itself a face, as in RAF-DB. The detector misses it, since it expects a head and room around it."""

import cv2
import numpy as np

from gift.transforms.networks.face_mesh import FaceModels, Region, region_of
from gift.transforms.perceive.expression_model import ExpressionModel, Readings
from gift.transforms.perceive.face_track import FaceTrack

_LONGEST_CROP = 1.5  # Of its shorter side.
_LEAST_SHARE_FILLED, _MARGIN = 0.6, 0.75  # Of the picture's longer side.
_WITHIN_A_FACE = 0.5  # In face widths.


def with_cropped_face(
    tracks: list[FaceTrack], picture: np.ndarray, models: FaceModels, expressions: ExpressionModel
) -> list[FaceTrack]:
    """A face that fills the picture takes the place of whatever was found within it."""
    found = cropped_face(picture, models)
    if found is None:
        return tracks
    landmarks, score = found
    region, track = region_of(landmarks), FaceTrack(0, Readings(expressions), scores=[score])
    track.add(0.0, picture, region, landmarks, None)
    return [track, *(other for other in tracks if other.regions[0].distance(region) > _WITHIN_A_FACE)]


def cropped_face(picture: np.ndarray, models: FaceModels) -> tuple[np.ndarray, float] | None:
    """Its landmarks, and the detector's score. Both models must see it."""
    height, width = picture.shape[:2]
    side = max(height, width)
    if side > _LONGEST_CROP * min(height, width):
        return None
    margin = round(_MARGIN * side)
    framed = cv2.copyMakeBorder(picture, margin, margin, margin, margin, cv2.BORDER_CONSTANT)
    whole = Region(width / 2 + margin, height / 2 + margin, side)
    glimpses = [*models.detect(framed), models.detect_near(framed, whole)]
    filling = [glimpse for glimpse in glimpses if glimpse and glimpse[0].size >= _LEAST_SHARE_FILLED * side]
    if not filling:
        return None
    detected, score = max(filling, key=lambda glimpse: glimpse[1])
    smeared = cv2.copyMakeBorder(picture, margin, margin, margin, margin, cv2.BORDER_REPLICATE)
    for canvas in (smeared, framed):  # The mesh takes to one border or the other.
        for guess in (detected, whole):
            rough = models.landmarks(canvas, guess)
            landmarks = None if rough is None else models.landmarks(canvas, region_of(rough))
            if landmarks is not None and region_of(landmarks).size >= _LEAST_SHARE_FILLED * side:
                return landmarks - (margin, margin, 0), score
    return None
