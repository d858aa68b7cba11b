"""MediaPipe's face detector (BlazeFace, full range) and 468-point face mesh, run through LiteRT."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import cv2
import numpy as np
from scipy.special import expit

from gift.runtime.errors import SetupError
from gift.transforms.networks.catalogue import locate

if TYPE_CHECKING:
    from ai_edge_litert.interpreter import Interpreter

_SIDE = 192
_GRID = 48
_ANCHORS = (np.stack(np.meshgrid(np.arange(_GRID), np.arange(_GRID)), -1).reshape(-1, 2) + 0.5) * (_SIDE / _GRID)
_RIGHT_EYE, _LEFT_EYE = 33, 263
_NOSE_X, _EARS_X = 8, [12, 14]  # In a row of the detector's output.
_LEAST_SCORE = 0.35
_SAME_FACE_DISTANCE = 0.6  # In face widths.
_CLOSE_LOOK = 5  # Face widths.
_TILE_STRIDE = 0.85  # Of a tile's side.
_SMALL_FACE_SHARE = 0.25  # Of a tile's side; a larger face is found in the whole picture.
_CLOSE_UP_SHARE = 0.4  # Beside a face this large, one that only such a tile shows is far in the background.
_MESH_MARGIN = 1.5
_MOST_OVERSAMPLING = 3


class Region(NamedTuple):
    """A square in pixels, rotated by `angle` radians."""

    x: float
    y: float
    size: float
    angle: float = 0.0
    facing: float = 0.0  # Of a detected face: how far its nose is to the right of its ears, in face widths.

    def scaled(self, factor: float) -> "Region":
        return self._replace(size=self.size * factor)

    def distance(self, other: "Region") -> float:
        """How far apart two faces are, in face widths."""
        return float(np.hypot(self.x - other.x, self.y - other.y)) / max(self.size, other.size)

    def transform(self, side: int) -> np.ndarray:
        """The affine map from a crop of `side` pixels to the picture."""
        cos, sin = np.cos(self.angle) * self.size / side, np.sin(self.angle) * self.size / side
        half = side / 2
        return np.array([[cos, -sin, self.x - half * (cos - sin)], [sin, cos, self.y - half * (sin + cos)]])

    def crop(self, picture: np.ndarray, side: int, border: int = cv2.BORDER_REPLICATE) -> np.ndarray:
        oversample = min(max(1, round(self.size / side)), _MOST_OVERSAMPLING)  # Warping alone would alias.
        large = side * oversample
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        crop = cv2.warpAffine(picture, self.transform(large), (large, large), flags=flags, borderMode=border)
        return crop if oversample == 1 else cv2.resize(crop, (side, side), interpolation=cv2.INTER_AREA)


def region_of(landmarks: np.ndarray) -> Region:
    low, high = landmarks[:, :2].min(0), landmarks[:, :2].max(0)
    across = landmarks[_LEFT_EYE] - landmarks[_RIGHT_EYE]
    x, y = (low + high) / 2
    return Region(float(x), float(y), float((high - low).max()), float(np.arctan2(across[1], across[0])))


class FaceModels(threading.local):
    """An interpreter holds its own buffers, so each thread gets its own."""

    def __init__(self, name: str) -> None:
        self._detector = _interpreter(locate(name), "face_detection_full_range*.tflite")
        self._mesh = _interpreter(locate(name), "face_landmark.tflite")

    def detect(self, picture: np.ndarray, tile_shares: Sequence[float] = ()) -> list[tuple[Region, float]]:
        """Faces and their scores, best first.

        Tiles, of these shares of the picture's longer side, find faces too small for the detector's 192 pixels.
        """
        height, width = picture.shape[:2]
        longest = max(height, width)
        found = self._detect_in(picture, Region(width / 2, height / 2, longest))
        for tile in (longest * share for share in tile_shares):
            if any(region.size > tile * _CLOSE_UP_SHARE for region, _ in found):
                continue
            for y in _tile_centres(height, tile):
                for x in _tile_centres(width, tile):
                    small = self._detect_in(picture, Region(x, y, tile))
                    found += [(region, score) for region, score in small if region.size < tile * _SMALL_FACE_SHARE]
        kept: list[tuple[Region, float]] = []
        for region, score in sorted(found, key=lambda face: -face[1]):
            if all(region.distance(other) > _SAME_FACE_DISTANCE for other, _ in kept):
                kept.append((region, score))
        return kept

    def detect_near(self, picture: np.ndarray, face: Region) -> tuple[Region, float] | None:
        """A second look, with the face at the size that the detector sees best."""
        found = self._detect_in(picture, Region(face.x, face.y, face.size * _CLOSE_LOOK))
        near = [(region, score) for region, score in found if region.distance(face) < _SAME_FACE_DISTANCE]
        return max(near, key=lambda detection: detection[1], default=None)

    def landmarks(self, picture: np.ndarray, face: Region) -> np.ndarray | None:
        """[468, 3] points in pixels, or None where the mesh sees no face."""
        region = face.scaled(_MESH_MARGIN)
        points, presence = _invoke(self._mesh, region.crop(picture, _SIDE) / np.float32(255))
        if presence.item() < 0:
            return None
        points = points.reshape(-1, 3)
        transform = region.transform(_SIDE)
        flat = points[:, :2] @ transform[:, :2].T + transform[:, 2]
        return np.column_stack([flat, points[:, 2] * region.size / _SIDE])

    def _detect_in(self, picture: np.ndarray, view: Region) -> list[tuple[Region, float]]:
        boxes, logits = _invoke(self._detector, view.crop(picture, _SIDE, cv2.BORDER_CONSTANT) / np.float32(127.5) - 1)
        scores, scale = expit(logits.ravel()), view.size / _SIDE
        faces = []
        for index in np.flatnonzero(scores > _LEAST_SCORE):
            box = boxes[0, index]
            x, y = (box[:2] + _ANCHORS[index] - _SIDE / 2) * scale + (view.x, view.y)
            tilt = np.arctan2(box[7] - box[5], box[6] - box[4])
            size = box[2:4].max()
            facing = (box[_NOSE_X] - box[_EARS_X].mean()) / size
            faces.append((Region(*map(float, (x, y, size * scale, tilt, facing))), float(scores[index])))
        return faces


def _tile_centres(length: int, tile: float) -> np.ndarray:
    count = max(1, int(np.ceil(length / tile / _TILE_STRIDE)))
    return np.linspace(tile / 2, length - tile / 2, count)


def _interpreter(folder: Path, pattern: str) -> "Interpreter":
    from ai_edge_litert.interpreter import Interpreter

    path = next(folder.glob(pattern), None)
    if path is None:
        raise SetupError(f"The face model folder {folder} has no {pattern}.")
    interpreter = Interpreter(str(path), num_threads=1)
    interpreter.allocate_tensors()
    return interpreter


def _invoke(interpreter: "Interpreter", image: np.ndarray) -> list[np.ndarray]:
    interpreter.set_tensor(interpreter.get_input_details()[0]["index"], image[None].astype(np.float32))
    interpreter.invoke()
    return [interpreter.get_tensor(output["index"]) for output in interpreter.get_output_details()]
