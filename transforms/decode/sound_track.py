"""16-bit sound on disk, each packet at its true time."""

import io
import os
from collections import deque
from pathlib import Path

import numpy as np

from gift.schemas.types import SAMPLE_RATE, Span

_ROUNDING = SAMPLE_RATE // 25
_WIDEST_WOBBLE = SAMPLE_RATE // 4
_LONGEST_WOBBLE = SAMPLE_RATE // 2
_BLOCK = SAMPLE_RATE // 4
_CANCELLED = 4  # The power of the channels' difference, over that of their sum.


class SoundTrack:
    """A late start or a gap becomes silence. A stamp that is off is believed only if those after it are off too."""

    def __init__(self, path: Path) -> None:
        self.sample_count = 0
        self.gaps: list[Span] = []
        self._file = path.open("w+b", buffering=0)
        self._waiting: deque[tuple[int, bytes | memoryview]] = deque()

    def close(self) -> None:
        self._file.close()

    def add(self, seconds: float, samples: bytes | memoryview) -> None:
        self._waiting.append((max(0, round(seconds * SAMPLE_RATE)), samples))
        while self._waiting and (position := self._next_position()) is not None:
            self._write(position)

    def finish(self) -> None:
        while self._waiting:
            position = self._next_position()
            self._write(self.sample_count if position is None else position)

    def read(self, first: int, count: int) -> np.ndarray:
        samples = np.frombuffer(os.pread(self._file.fileno(), 2 * count, 2 * first), np.int16)
        return np.pad(samples, (0, count - len(samples)))

    def _next_position(self) -> int | None:
        """Of the first packet that waits. None until enough has followed it to tell."""
        stamped, unbroken = self._waiting[0][0], self.sample_count
        if abs(stamped - unbroken) > _WIDEST_WOBBLE:
            return stamped
        direction = 1 if stamped > unbroken else -1
        for position, samples in self._waiting:
            if direction * (position - unbroken) <= _ROUNDING:
                return self.sample_count
            unbroken += len(samples) // 2
        return stamped if unbroken - self.sample_count >= _LONGEST_WOBBLE else None

    def _write(self, position: int) -> None:
        _, samples = self._waiting.popleft()
        if position > self.sample_count > 0:
            self.gaps.append(Span(self.sample_count / SAMPLE_RATE, position / SAMPLE_RATE))
        self._file.seek(2 * position)
        write_all(self._file, samples)
        self.sample_count = position + len(samples) // 2


def uncancelled(mix: SoundTrack, difference: SoundTrack, first: int, count: int) -> np.ndarray:
    """The mix; or, wherever a channel is inverted so that they cancel in it, their difference."""
    if not difference.sample_count:
        return mix.read(first, count)
    lead = first % _BLOCK
    whole_blocks = -(-(lead + count) // _BLOCK) * _BLOCK
    both = [track.read(first - lead, whole_blocks).reshape(-1, _BLOCK) for track in (mix, difference)]
    powers = [np.square(blocks, dtype=np.float32).sum(1, keepdims=True) for blocks in both]
    return np.where(powers[1] > _CANCELLED * powers[0], both[1], both[0]).ravel()[lead : lead + count]


def write_all(file: io.RawIOBase, data: bytes | memoryview) -> None:
    while data:
        data = data[file.write(data) :]
