"""A source's frames, small."""

import functools
from collections.abc import Callable, Sequence

import cv2
import numpy as np

_SIDE = 80  # The longer one. JPEG gives an eighth of a stored frame without a full decode.
_SHORTEST_SIDE = 16
_REDUCED = {8: cv2.IMREAD_REDUCED_COLOR_8, 4: cv2.IMREAD_REDUCED_COLOR_4, 2: cv2.IMREAD_REDUCED_COLOR_2}
_KEPT = 160  # Over two seconds of frames, at the densest rate.


class Thumbnails:
    """Made on demand. Only the latest are kept, so memory does not grow with the source."""

    def __init__(self, times: Sequence[float], jpeg: Callable[[int], bytes]) -> None:
        self.times = times
        self._jpeg = jpeg
        self._reading = cv2.IMREAD_COLOR
        self._thumbnail = functools.lru_cache(_KEPT)(self._made)
        if times:
            height, width = self._decoded(0).shape[:2]
            scale = _SIDE / max(height, width)
            self._size = max(_SHORTEST_SIDE, round(width * scale)), max(_SHORTEST_SIDE, round(height * scale))
            self._reading = next((flag for by, flag in _REDUCED.items() if by * scale <= 1), cv2.IMREAD_COLOR)

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, index: int) -> np.ndarray:
        return self._thumbnail(index)

    def _decoded(self, index: int) -> np.ndarray:
        return cv2.imdecode(np.frombuffer(self._jpeg(index), np.uint8), self._reading)

    def _made(self, index: int) -> np.ndarray:
        return cv2.resize(self._decoded(index), self._size, interpolation=cv2.INTER_AREA)
