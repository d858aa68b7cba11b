"""Runs the decode command and spools its output to disk, so that memory does not grow with a source's length."""

import contextlib
import io
import os
import re
import signal
import subprocess
from array import array
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import av
import numpy as np

from gift.runtime.errors import InputError, SetupError
from gift.runtime.ffmpeg import last_complaint
from gift.schemas.types import SAMPLE_RATE
from gift.transforms.decode.last_frame import last_frame_seconds
from gift.transforms.decode.watchdog import Watchdog
from gift.transforms.elements import Probe
from gift.transforms.settings import IngestSettings

_JITTER = SAMPLE_RATE // 50  # Containers round times; only a larger jump is a real gap.
_MISSING_SECONDS, _MISSING_SHARE = 0.5, 0.02  # A stated length may be this far out.
_STATED_LENGTH_SLACK = 0.15
_TICK = 0.001  # Times are rounded to it.
_RECENT_FRAMES = 9
_INTERRUPTED = 255  # ffmpeg's exit code after a signal.
_TRUNCATED = re.compile("partial file|ended prematurely", re.IGNORECASE)


class Spool:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.times = array("d")
        self.sample_count = 0
        self.last_frame_seconds: float | None = None
        self._offsets = array("q", [0])
        self._frames = (folder / "frames").open("w+b", buffering=0)
        self._sound = (folder / "sound").open("w+b", buffering=0)

    def close(self) -> None:
        self._frames.close()
        self._sound.close()

    @property
    def seconds(self) -> float:
        sound_end = self.sample_count / SAMPLE_RATE
        if not self.times:
            return sound_end
        shortest_gap = float(min(np.diff(self.times[-_RECENT_FRAMES:]), default=_TICK))
        return max(self.times[-1] + max(self.last_frame_seconds or shortest_gap, _TICK), sound_end)

    def lasts(self, stated_seconds: float) -> bool:
        return abs(stated_seconds - self.seconds) < _STATED_LENGTH_SLACK

    def frame(self, index: int) -> bytes:
        return os.pread(self._frames.fileno(), self._offsets[index + 1] - self._offsets[index], self._offsets[index])

    def sound(self, start: float, end: float) -> np.ndarray:
        """16-bit samples; silence where the track has none."""
        first, count = round(start * SAMPLE_RATE), round((end - start) * SAMPLE_RATE)
        samples = np.frombuffer(os.pread(self._sound.fileno(), 2 * count, 2 * first), np.int16)
        return np.pad(samples, (0, count - len(samples)))

    def add_frame(self, seconds: float, jpeg: bytes) -> None:
        if not self.times or round(seconds, 3) > self.times[-1]:
            self.times.append(round(max(seconds, 0), 3))
            self._offsets.append(self._offsets[-1] + len(jpeg))
            _write_all(self._frames, jpeg)

    def add_sound(self, seconds: float, samples: bytes) -> None:
        """Sound goes where its time says, so a late start or a gap becomes silence."""
        position = max(0, round(seconds * SAMPLE_RATE))
        if abs(position - self.sample_count) <= _JITTER:
            position = self.sample_count
        self._sound.seek(2 * position)
        _write_all(self._sound, samples)
        self.sample_count = position + len(samples) // 2


def _write_all(file: io.RawIOBase, data: bytes) -> None:
    while data:
        data = data[file.write(data) :]


def fill(
    spool: Spool,
    command: list[str],
    path: Path,
    probe: Probe,
    limits: IngestSettings,
    until: float | None = None,
) -> None:
    """With `until`, a part of a file that has already been read whole: it stops there, and may find nothing."""
    log = spool.folder / "log"
    with log.open("wb") as errors:
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=errors, cwd=spool.folder
        )
    with process, Watchdog(process, limits.timeout) as watchdog:
        for kind, seconds, data in packets(process.stdout):
            watchdog.feed()
            if seconds > limits.max_hours * 3600:
                raise InputError(f"it is longer than ingest.max_hours ({limits.max_hours:g})")
            if until is not None and seconds >= until:
                return
            if kind == "video":
                spool.add_frame(seconds, data)
            else:
                spool.add_sound(seconds, data)
        process.wait()
    with log.open(errors="replace") as errors:
        complaints = errors.read(1 << 20)
    if watchdog.fired:
        raise InputError(f"ffmpeg hung on it for {limits.timeout:g} s (ingest.timeout)")
    if "No space left on device" in complaints:
        raise SetupError(f"The disk that holds {spool.folder} is full. Free some space, or set TMPDIR.")
    if process.returncode == -signal.SIGKILL:
        raise SetupError(f"ffmpeg was killed while it read {path}, most likely for lack of memory.")
    if process.returncode == _INTERRUPTED:
        raise SetupError(f"ffmpeg was interrupted while it read {path}.")
    if until is not None:
        return
    stated_seconds = probe.seconds
    if probe.picture and spool.times and not (stated_seconds and spool.lasts(stated_seconds)):
        spool.last_frame_seconds = last_frame_seconds(path, probe.picture, limits.timeout)
    missing = (stated_seconds or 0) - spool.seconds
    short = missing > max(_MISSING_SECONDS, _MISSING_SHARE * (stated_seconds or 0))
    if _TRUNCATED.search(complaints) or (short and complaints):
        stated = f" of {stated_seconds:.1f} s" if stated_seconds else ""
        raise InputError(f"it is truncated or damaged: only {spool.seconds:.1f} s{stated} could be decoded")
    if process.returncode or spool.seconds == 0:
        raise InputError(f"ffmpeg could not decode it: {last_complaint(complaints, path) or 'it gave no output'}")


def packets(pipe: Any) -> Iterator[tuple[str, float, bytes]]:
    # A broken stream means that ffmpeg failed, and its own log says why.
    with contextlib.suppress(av.FFmpegError), av.open(pipe, format="nut", mode="r") as container:
        for packet in container.demux():
            if packet.pts is not None and packet.size:
                yield packet.stream.type, float(packet.pts * packet.time_base), bytes(packet)
