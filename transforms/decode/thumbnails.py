"""A source's frames, small."""

import bisect
import functools
from collections.abc import Callable, Sequence

import cv2
import numpy as np

_SIDE = 80  # The longer one.
_SHORTEST_SIDE = 16
_KEPT = 160  # Over two seconds of frames, at the densest rate.


def thumbnail_size(width: int, height: int) -> tuple[int, int]:
    scale = _SIDE / max(width, height)
    return max(_SHORTEST_SIDE, round(width * scale)), max(_SHORTEST_SIDE, round(height * scale))


def thumbnail(picture: np.ndarray) -> np.ndarray:
    return cv2.resize(picture, thumbnail_size(*picture.shape[1::-1]), interpolation=cv2.INTER_AREA)


class Thumbnails:
    """Read on demand. Only the latest are kept, so memory does not grow with the source."""

    def __init__(self, times: Sequence[float], read: Callable[[int], np.ndarray]) -> None:
        self.times = times
        self._read = read
        self._thumbnail = functools.lru_cache(_KEPT)(read)

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, index: int) -> np.ndarray:
        return self._thumbnail(index)

    def since(self, time: float) -> "Thumbnails":
        first = bisect.bisect_left(self.times, time)
        return Thumbnails(self.times[first:], lambda index: self._read(first + index))
