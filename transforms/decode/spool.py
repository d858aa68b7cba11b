"""A source's decoded frames and sound, on disk, so that memory does not grow with its length."""

import bisect
import os
from array import array
from pathlib import Path

import cv2
import numpy as np

from gift.schemas.types import SAMPLE_RATE, Span
from gift.transforms.decode.sound_track import SoundTrack, uncancelled, write_all
from gift.transforms.decode.thumbnails import Thumbnails, thumbnail, thumbnail_size

_STATED_LENGTH_SLACK = 0.15
_TICK = 0.001  # Times are rounded to it.
_RECENT_FRAMES = 9


class Spool:
    """Frames are `size` (width, height), in planar 4:2:0, and a file each, so that those of finished clips can go."""

    def __init__(self, folder: Path, size: tuple[int, int] = (0, 0)) -> None:
        self.folder = folder
        self.times = array("d")
        self.blank: list[Span] = []
        self.complaints = ""
        self.last_frame_seconds: float | None = None
        self._size = size
        self._oldest = 0
        self._thumbnails = (folder / "thumbnails").open("w+b", buffering=0)
        self.mix, self.difference = SoundTrack(folder / "mix"), SoundTrack(folder / "difference")

    def close(self) -> None:
        self._thumbnails.close()
        self.mix.close()
        self.difference.close()

    @property
    def sample_count(self) -> int:
        return self.mix.sample_count

    @property
    def seconds(self) -> float:
        sound_end = self.sample_count / SAMPLE_RATE
        if not self.times:
            return sound_end
        shortest_gap = float(min(np.diff(self.times[-_RECENT_FRAMES:]), default=_TICK))
        return max(self.times[-1] + max(self.last_frame_seconds or shortest_gap, _TICK), sound_end)

    def lasts(self, stated_seconds: float) -> bool:
        return abs(stated_seconds - self.seconds) < _STATED_LENGTH_SLACK

    def frame(self, index: int) -> np.ndarray:
        return self._planes((self.folder / f"frame-{index}").read_bytes())

    def thumbnails(self) -> Thumbnails:
        width, height = thumbnail_size(*self._size) if self.times else (0, 0)
        size = height * width * 3

        def read(index: int) -> np.ndarray:
            data = os.pread(self._thumbnails.fileno(), size, index * size)
            return np.frombuffer(data, np.uint8).reshape(height, width, 3)

        return Thumbnails(self.times, read)

    def drop_frames_before(self, time: float) -> None:
        """Their thumbnails stay, and so does the frame that is on screen then."""
        while self._oldest < bisect.bisect_left(self.times, time) - 1:
            (self.folder / f"frame-{self._oldest}").unlink()
            self._oldest += 1

    def sound(self, start: float, end: float) -> np.ndarray:
        """16-bit samples; silence where the track has none."""
        return uncancelled(self.mix, self.difference, round(start * SAMPLE_RATE), round((end - start) * SAMPLE_RATE))

    def add_frame(self, seconds: float, planes: memoryview) -> None:
        if not self.times or round(seconds, 3) > self.times[-1]:
            (self.folder / f"frame-{len(self.times)}").write_bytes(planes)
            write_all(self._thumbnails, thumbnail(in_colour(self._planes(planes))).tobytes())
            self.times.append(round(max(seconds, 0), 3))

    def _planes(self, data: bytes | memoryview) -> np.ndarray:
        return np.frombuffer(data, np.uint8).reshape(-1, self._size[0])


def in_colour(planes: np.ndarray) -> np.ndarray:
    """As BGR."""
    return cv2.cvtColor(planes, cv2.COLOR_YUV2BGR_I420)
