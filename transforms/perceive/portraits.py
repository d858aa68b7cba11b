"""A face with its head and chest, cut from a frame at one scale, so that later stages need no frames."""

import cv2
import numpy as np

from gift.transforms.elements import Portrait
from gift.transforms.networks.face_mesh import Region

PIXELS_A_FACE = 64
# In face widths, from the face's centre.
REACH_ACROSS, REACH_UP, REACH_DOWN = 1.75, 1.0, 2.5


def take_portrait(time: float, picture: np.ndarray, face: Region, yaw: float | None) -> Portrait:
    side = REACH_UP + REACH_DOWN
    view = Region(face.x, face.y + face.size * (side / 2 - REACH_UP), face.size * side)
    crop = view.crop(picture, round(side * PIXELS_A_FACE), cv2.BORDER_CONSTANT)
    jpeg = cv2.imencode(".jpg", crop[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 90])[1].tobytes()
    room_below = (picture.shape[0] - face.y) / face.size
    return Portrait(time, jpeg, round(face.size), round(room_below, 2), yaw)


def pixels_of(portrait: Portrait) -> np.ndarray:
    return cv2.imdecode(np.frombuffer(portrait.jpeg, np.uint8), cv2.IMREAD_COLOR_RGB)


def part_of(pixels: np.ndarray, across: float, top: float, bottom: float) -> np.ndarray:
    """In face widths from the face's centre: `across` to either side, and from `top` down to `bottom`."""
    left, right = (round((REACH_ACROSS + edge) * PIXELS_A_FACE) for edge in (-across, across))
    first, last = (round((REACH_UP + edge) * PIXELS_A_FACE) for edge in (top, bottom))
    return pixels[first:last, left:right]
