"""The expression network that gift ships: a small ResNet, mostly in 8 bits, which reads an aligned face."""

from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import msgspec
import numpy as np

from gift.transforms.networks.int8.onnx_graphs import opened

CARD, GRAPH = "network.json", "network.onnx"
SIDE = 96
# Where the eyes and the mouth fall in RAF-DB's crops, as shares of a side: medians of the mesh's points.
_TEMPLATE = np.array([[0.253, 0.35], [0.732, 0.35], [0.495, 0.743]], np.float32)
_EYE_AND_MOUTH_CORNERS = [[33, 133], [263, 362], [61, 291]]
_MOST_OVERSAMPLING = 3
_LEAST_CONTRAST = 4  # Grey levels; a flat picture must not be stretched into noise.


class NetworkCard(msgspec.Struct, frozen=True):
    labels: list[str]
    threshold: float
    temperature: float
    trained_on: str
    licence: str

    @classmethod
    def load(cls, folder: Path) -> "NetworkCard":
        return msgspec.json.decode((folder / CARD).read_bytes(), type=cls)


def aligned_face(picture: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """Cropped as RAF-DB's faces are: one affine map puts the eyes and the mouth in their places."""
    anchors = landmarks[_EYE_AND_MOUTH_CORNERS, :2].mean(1).astype(np.float32)
    height = np.linalg.norm(anchors[2] - anchors[:2].mean(0)) / (_TEMPLATE[2, 1] - _TEMPLATE[0, 1])
    large = SIDE * int(np.clip(round(height / SIDE), 1, _MOST_OVERSAMPLING))  # Warping alone would alias.
    transform = cv2.getAffineTransform(anchors, _TEMPLATE * large - 0.5)
    crop = cv2.warpAffine(picture, transform, (large, large), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    return resized(crop)


def resized(face: np.ndarray, side: int = SIDE) -> np.ndarray:
    return cv2.resize(face, (side, side), interpolation=cv2.INTER_AREA if len(face) > side else cv2.INTER_CUBIC)


def network_input(faces: Sequence[np.ndarray]) -> np.ndarray:
    """[faces, 3, side, side], each with its own brightness and contrast taken out."""
    pixels = np.stack(faces).astype(np.float32)
    pixels -= pixels.mean((1, 2, 3), keepdims=True)
    pixels /= np.sqrt(np.square(pixels).mean((1, 2, 3), keepdims=True)) + _LEAST_CONTRAST
    return pixels.transpose(0, 3, 1, 2)


def logits_of(graph: Callable[..., list[np.ndarray]], faces: Sequence[np.ndarray]) -> np.ndarray:
    """The mean of each face's and its mirror image's."""
    pixels = network_input(faces)
    return (graph(pixels)[0] + graph(pixels[..., ::-1])[0]) / 2


class ExpressionNetwork:
    """It runs on the CPU even beside a GPU, as the mesh does."""

    def __init__(self, folder: Path) -> None:
        self.card = NetworkCard.load(folder)
        self._graph = opened(folder / GRAPH)

    def __call__(self, faces: Sequence[np.ndarray]) -> np.ndarray:
        """[faces, labels] probabilities, of aligned RGB faces."""
        from scipy.special import softmax

        return softmax(logits_of(self._graph, faces) / self.card.temperature, axis=1)
