"""Runs the decode command into a spool, and says what was wrong with a file that it could not read."""

import contextlib
import fcntl
import re
import signal
import subprocess
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import av

from gift.runtime.errors import InputError, SetupError
from gift.runtime.ffmpeg import last_complaint
from gift.transforms.decode.last_frame import last_frame_seconds
from gift.transforms.decode.spool import Spool
from gift.transforms.decode.watchdog import Watchdog
from gift.transforms.elements import Probe
from gift.transforms.settings import IngestSettings

_MISSING_SECONDS, _MISSING_SHARE = 0.5, 0.02  # A stated length may be this far out.
_INTERRUPTED = 255  # ffmpeg's exit code after a signal.
_TRUNCATED = re.compile("partial file|ended prematurely", re.IGNORECASE)
_PIPE_BYTES = 1 << 20


def filling(
    spool: Spool,
    command: list[str],
    path: Path,
    probe: Probe,
    limits: IngestSettings,
    until: float | None = None,
) -> Generator[None, None, None]:
    """It pauses after each frame.

    With `until`, it is a part of a file that has already been read whole: it stops there, and may find nothing.
    """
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
                with watchdog.paused():
                    yield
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


def packets(pipe: Any) -> Iterator[tuple[str, float, memoryview]]:
    with contextlib.suppress(AttributeError, OSError):  # On Linux; a frame then passes in a few writes.
        fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    # A broken stream means that ffmpeg failed, and its own log says why.
    with contextlib.suppress(av.FFmpegError), av.open(pipe, "r", "nut", buffer_size=_PIPE_BYTES) as container:
        for packet in container.demux():
            if packet.pts is not None and packet.size:
                yield packet.stream.type, float(packet.pts * packet.time_base), memoryview(packet)
