"""Runs the decode command into a spool, and says what was wrong with a file that it could not read."""

import contextlib
import fcntl
import signal
import subprocess
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import av

from gift.runtime.errors import InputError, SetupError
from gift.runtime.ffmpeg import last_complaint
from gift.transforms.decode.losses import refuse_if_cut_off
from gift.transforms.decode.spool import Spool
from gift.transforms.decode.stream_reports import last_frame_seconds
from gift.transforms.decode.watchdog import Watchdog
from gift.transforms.elements import Probe
from gift.transforms.settings import IngestSettings

_INTERRUPTED = 255  # ffmpeg's exit code after a signal.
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
                (spool.difference if kind == "difference" else spool.mix).add(seconds, data)
        process.wait()
    spool.mix.finish()
    spool.difference.finish()
    with log.open(errors="replace") as errors:
        spool.complaints = complaints = errors.read(1 << 20)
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
    if process.returncode or spool.seconds == 0:
        refuse_if_cut_off(spool, probe)
        raise InputError(f"ffmpeg could not decode it: {last_complaint(complaints, path) or 'it gave no output'}")


def packets(pipe: Any) -> Iterator[tuple[str, float, memoryview]]:
    with contextlib.suppress(AttributeError, OSError):  # On Linux; a frame then passes in a few writes.
        fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    # A broken stream means that ffmpeg failed, and its own log says why.
    with contextlib.suppress(av.FFmpegError), av.open(pipe, "r", "nut", buffer_size=_PIPE_BYTES) as container:
        for packet in container.demux():
            if packet.pts is not None and packet.size:
                is_second = packet.stream.type == "audio" and packet.stream.index > container.streams.audio[0].index
                yield (
                    "difference" if is_second else packet.stream.type,
                    float(packet.pts * packet.time_base),
                    memoryview(packet),
                )
