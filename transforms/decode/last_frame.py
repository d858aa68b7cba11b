"""How long a file shows its last frame. At a variable frame rate, the frames before it do not tell."""

import subprocess
from pathlib import Path

from gift.runtime.errors import InputError
from gift.runtime.ffmpeg import GUARDS, program
from gift.transforms.decode.watchdog import Watchdog
from gift.transforms.elements import Picture

_UNKNOWN = b"N/A"


def last_frame_seconds(path: Path, picture: Picture, timeout: float) -> float | None:
    """None where the file does not say. It reads the packets' times, and decodes nothing."""
    guards = [word for name, value in GUARDS.items() for word in (f"-{name}", value)]
    command = [program("ffprobe"), "-v", "quiet", *guards, "-select_streams", str(picture.index)]
    command += ["-show_entries", "packet=pts_time,duration_time", "-of", "csv", f"file:{path}"]
    process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
    latest, duration = float("-inf"), _UNKNOWN
    with process, Watchdog(process, timeout) as watchdog:
        for line in process.stdout or ():
            watchdog.feed()
            section, *values = line.strip().split(b",")
            if section == b"packet" and values[0] != _UNKNOWN and float(values[0]) > latest:
                latest, duration = float(values[0]), values[1]
    if watchdog.fired:
        raise InputError(f"ffprobe hung on it for {timeout:g} s (ingest.timeout)")
    return None if duration == _UNKNOWN else float(duration)
