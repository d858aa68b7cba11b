"""What the heads read. Fitting and perceiving share these, so a change here needs `make heads`."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from gift.transforms.networks.clip_towers import ImageTower
from gift.transforms.networks.face_mesh import region_of
from gift.transforms.perceive.face_shape import Shape, measure

_THUMBNAIL = 56  # Near FER-2013's 48 pixels, so that a video's faces look like the ones the head was fitted on.
_CROP_MARGIN = 1.05
_TOWER_PIXELS = 160
_SPEECH_LAYERS = (3, 6, 9)


class FaceView(NamedTuple):
    crop: np.ndarray
    shape: Shape

    @classmethod
    def of(cls, picture: np.ndarray, landmarks: np.ndarray) -> "FaceView":
        return cls(region_of(landmarks).scaled(_CROP_MARGIN).crop(picture, 2 * _THUMBNAIL), measure(landmarks))


class FaceFeatures:
    def __init__(self, encoder: str) -> None:
        self._tower = ImageTower(encoder, image_size=_TOWER_PIXELS)

    def __call__(self, views: Sequence[FaceView]) -> np.ndarray:
        embeddings = self._tower([_thumbnail(view.crop) for view in views])
        return np.hstack([embeddings, [view.shape.lengths for view in views]])


class VoiceFeatures:
    """For heads made for release 4b6b8fe. The built-in ones read the `hear` stage's states."""

    def __init__(self, encoder: str) -> None:
        from gift.transforms.networks.speech_encoder import SpeechEncoder

        self._encoder = SpeechEncoder(encoder, _SPEECH_LAYERS)

    def __call__(self, sounds: Sequence[np.ndarray]) -> np.ndarray:
        return np.stack([self._encoder(samples).mean(0).ravel() for samples in sounds])


def _thumbnail(crop: np.ndarray) -> Image.Image:
    grey = cv2.resize(cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY), (_THUMBNAIL,) * 2, interpolation=cv2.INTER_AREA)
    return Image.fromarray(cv2.normalize(grey, None, 0, 255, cv2.NORM_MINMAX))
