"""What a second reading of one whole stream finds. Only a file that is out of the ordinary is asked."""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from gift.runtime.errors import InputError
from gift.runtime.ffmpeg import GUARD_FLAGS, program
from gift.transforms.decode.watchdog import Watchdog
from gift.transforms.elements import Picture

_PACKET = re.compile(rb"packet\|pts_time=(-?[\d.]+)\|duration_time=([\d.]*)")
_FRAME = re.compile(rb"\[Parsed_a?showinfo.* pts_time:(-?[\d.]+)")
_ERROR = re.compile(rb"(\[[^\]]*\] )*\[(error|fatal)\]")


def last_frame_seconds(path: Path, picture: Picture, timeout: float) -> float | None:
    """None where the file does not say. At a variable frame rate, the frames before it do not tell."""
    command = [program("ffprobe"), "-v", "quiet", *GUARD_FLAGS, "-select_streams", str(picture.index)]
    command += ["-show_entries", "packet=pts_time,duration_time", "-of", "compact", f"file:{path}"]
    packets = filter(None, map(_PACKET.match, _lines(command, timeout)))
    last = max(packets, key=lambda packet: float(packet[1]), default=None)
    return float(last[2]) if last and last[2] else None


def error_times(path: Path, stream: int, timeout: float) -> list[float]:
    """The time of the last frame before each error. ffmpeg reads a few frames ahead, so it is a little early."""
    command = [program("ffmpeg"), "-nostdin", "-nostats", "-v", "level+info", *GUARD_FLAGS, "-threads", "1"]
    command += ["-i", f"file:{path}", "-map", f"0:{stream}", "-vf", "showinfo", "-af", "ashowinfo", "-f", "null", "-"]
    times, latest = set(), 0.0
    for line in _lines(command, timeout):
        if frame := _FRAME.match(line):
            latest = float(frame[1])
        elif _ERROR.match(line):
            times.add(latest)
    return sorted(times)


def _lines(command: list[str], timeout: float) -> Iterator[bytes]:
    process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    with process, Watchdog(process, timeout) as watchdog:
        for line in process.stdout or ():
            watchdog.feed()
            yield line
    if watchdog.fired:
        raise InputError(f"{Path(command[0]).name} hung on it for {timeout:g} s (ingest.timeout)")
