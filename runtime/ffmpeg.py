"""Finds or provides ffmpeg, and says how it may open a stranger's file."""

import functools
import os
import re
import shutil
import subprocess
from pathlib import Path

from gift.runtime.conda import conda_programs
from gift.runtime.errors import SetupError

# Only formats that hold their own media: a playlist, a concat script or an image pattern would open other files.
_FORMATS = (
    "mov,matroska,avi,flv,mpeg,mpegts,mpegvideo,asf,ogg,mxf,rm,dv,nut,gif,yuv4mpegpipe,ivf,h264,hevc,m4v,wtv,"
    "wav,w64,flac,mp3,aac,ac3,eac3,aiff,caf,amr,au,wv,ape,nistsphere"
)
GUARDS = {"protocol_whitelist": "file", "format_whitelist": _FORMATS}
GUARD_FLAGS = [word for name, value in GUARDS.items() for word in (f"-{name}", value)]
_OLDEST = (5, 1)
_PROVIDED = "ffmpeg=7.1"
_USE_PROVIDED = "conda-forge"
_LONGEST_COMPLAINT = 300


@functools.cache
def program(name: str) -> str:
    """The path of `ffmpeg` or `ffprobe`: from GIFT_FFMPEG's folder, from PATH, or installed from conda-forge."""
    folder = installed_folder() or conda_programs(_PROVIDED)
    return str(folder / name)


@functools.cache
def version() -> str:
    banner = subprocess.run([program("ffmpeg"), "-version"], capture_output=True, text=True).stdout
    return "ffmpeg " + "".join(banner.split()[2:3])


def installed_folder() -> Path | None:
    """None where gift is to use its own."""
    chosen = os.environ.get("GIFT_FFMPEG")
    if chosen == _USE_PROVIDED:
        return None
    found = shutil.which("ffmpeg", path=chosen)
    if found and (Path(found).parent / "ffprobe").exists() and _is_recent(found):
        return Path(found).parent
    if chosen:
        raise SetupError(f"GIFT_FFMPEG is {chosen}, which is not a folder with ffmpeg and ffprobe 5.1 or later.")
    return None


def last_complaint(log: str, path: Path) -> str:
    """ffmpeg's reason, without its addresses and the path that the caller will name anyway."""
    if "not on whitelist" in log:
        return "it is not video, audio or an image (playlists are not followed)"
    log = re.sub(r"\[[^\]\n]* @ 0x\w+\] ", "", log).replace(f"file:{path}: ", "")
    lines = [line.strip() for line in log.splitlines() if line.strip()]
    distinct = list(dict.fromkeys(lines))
    return "; ".join(distinct[-2:])[:_LONGEST_COMPLAINT]


def _is_recent(path: str) -> bool:
    banner = subprocess.run([path, "-version"], capture_output=True, text=True).stdout
    version = re.match(r"ffmpeg version n?(\d+)\.(\d+)", banner)
    if version is None:  # A build from git has a commit in place of a number.
        return banner.startswith("ffmpeg version")
    return (int(version[1]), int(version[2])) >= _OLDEST
