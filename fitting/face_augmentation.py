"""Makes a still, sharp, aligned face look like one from a video."""

import cv2
import numpy as np

from gift.transforms.networks.expression_network import SIDE, resized

_CORNERS = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)
_Y, _X = np.mgrid[:SIDE, :SIDE].astype(np.float32) / SIDE
_MOUTH = np.clip(3 * (1.15 - np.hypot((_X - 0.495) / 0.3, (_Y - 0.8) / 0.2)), 0, 1)[..., None]
# How often each fault is applied.
_TURNED, _GREY, _SIDE_LIT, _SMALL, _BLURRED, _DIM, _COMPRESSED, _COVERED = 0.3, 0.15, 0.3, 0.25, 0.1, 0.12, 0.25, 0.2


def with_mouth_of(face: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Speech opens and rounds a mouth whatever its owner feels, so the rest of the face must bear a reading out."""
    around = slice(int(0.6 * SIDE), SIDE), slice(int(0.2 * SIDE), int(0.8 * SIDE))
    tint = (face[around].mean((0, 1)) + 1) / (other[around].mean((0, 1)) + 1)
    return _bytes(face * (1 - _MOUTH) + other * tint.astype(np.float32) * _MOUTH)


def augmented(face: np.ndarray, random: np.random.Generator) -> np.ndarray:
    face = _warped(face, random)
    if random.random() < _GREY:
        face = cv2.cvtColor(cv2.cvtColor(face, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    face = _relit(face, random)
    if random.random() < _COVERED:
        left, top = random.integers(0, SIDE * 0.8, 2)
        width, height = random.integers(SIDE * 0.15, SIDE * 0.4, 2)
        face[top : top + height, left : left + width] = face[random.integers(SIDE), random.integers(SIDE)]
    if random.random() < _BLURRED:
        face = cv2.blur(face, random.integers(1, 7, 2).tolist())
    if random.random() < _SMALL:
        face = resized(face, int(random.integers(20, 56)))
    if random.random() < _DIM:
        face = _bytes(face * random.uniform(0.15, 0.5) + random.normal(0, 1.5, (*face.shape[:2], 1)))
    if random.random() < _COMPRESSED:
        face = compressed(face, int(random.integers(30, 85)))
    return resized(face)


def compressed(face: np.ndarray, quality: int) -> np.ndarray:
    return cv2.imdecode(cv2.imencode(".jpg", face, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], cv2.IMREAD_COLOR)


def _warped(face: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Loosely aligned, mirrored half the time, and now and then seen from one side."""
    corners = (_CORNERS - 0.5) * random.uniform(0.88, 1.04) + random.normal(0, 0.02, (4, 2))
    if random.random() < _TURNED:
        corners[:, 1] *= 1 + random.uniform(-0.3, 0.3) * corners[:, 0]
    angle = random.normal(0, 0.06)
    corners = corners @ [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]
    corners = corners * [random.choice([-1, 1]), 1] + 0.5 + random.normal(0, 0.02, 2)
    transform = cv2.getPerspectiveTransform(corners.astype(np.float32) * (SIDE - 1), _CORNERS * (SIDE - 1))
    return cv2.warpPerspective(face, transform, (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE)


def _relit(face: np.ndarray, random: np.random.Generator) -> np.ndarray:
    levels = np.linspace(0, 1, 256)[:, None] ** np.exp(random.normal(0, 0.2)) * random.uniform(0.88, 1.05, 3)
    face = cv2.LUT(face, _bytes(255 * levels)[:, None])
    if random.random() < _SIDE_LIT:
        across, down = random.uniform(-0.9, 0.9), random.uniform(-0.4, 0.4)
        face = _bytes(face * (0.85 + across * (_X - 0.5) + down * (_Y - 0.5))[..., None])
    return face


def _bytes(pixels: np.ndarray) -> np.ndarray:
    return np.clip(pixels, 0, 255).astype(np.uint8)
