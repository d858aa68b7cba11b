"""TVQA publishes each clip as a folder of numbered JPEGs. Such a folder is one silent video."""

import contextlib
import re
import tempfile
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path

from gift.runtime import storage
from gift.runtime.errors import InputError
from gift.runtime.storage.file_info import FileInfo

_FOLDER = re.compile(r".*/(?:\w+_)?s\d\de\d\d(?:-\d\d)?_seg\d\d_clip_\d\d", re.DOTALL)
_FRAME = re.compile(rf"({_FOLDER.pattern})/(\d+)\.jpe?g", re.IGNORECASE | re.DOTALL)
_FRAMES_A_SECOND = 3


def as_videos(paths: Iterable[str]) -> list[str]:
    """With each such folder in place of its frames."""
    return list(dict.fromkeys(frame[1] if (frame := _FRAME.fullmatch(path)) else path for path in paths))


def frames_in(uri: str) -> list[FileInfo]:
    """In order. Empty for anything but such a folder."""
    files = storage.walk(uri) if _FOLDER.fullmatch(uri) else ()
    return sorted((file for file in files if _FRAME.fullmatch(file.path)), key=_number)


@contextlib.contextmanager
def local_media(uri: str) -> Iterator[Path]:
    """A file that ffmpeg can open, for any source."""
    if frames := frames_in(uri):
        with tempfile.TemporaryDirectory(prefix="gift-") as folder:
            yield _joined(frames, Path(folder) / "frames.mov")
    else:
        with storage.local_copy(uri) as path:
            yield path


def _number(frame: FileInfo) -> int:
    return int(Path(frame.path).stem)


def _joined(frames: list[FileInfo], path: Path) -> Path:
    """The JPEGs as they are, each at the time of its number, so that a missing one shifts no other."""
    import av
    from PIL import Image

    try:
        size = storage.with_stream(frames[0].path, lambda stream: Image.open(stream, formats=["JPEG"]).size)
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError(f"its frame {Path(frames[0].path).name} is not a readable JPEG") from error
    with av.open(str(path), "w") as container:
        stream = container.add_stream("mjpeg", rate=_FRAMES_A_SECOND)
        (stream.width, stream.height), stream.pix_fmt = size, "yuvj420p"
        for number, frame in {_number(frame): frame for frame in frames if frame.size_in_bytes}.items():
            packet = av.Packet(storage.read(frame.path))
            packet.stream, packet.time_base, packet.is_keyframe = stream, Fraction(1, _FRAMES_A_SECOND), True
            packet.pts = packet.dts = number - _number(frames[0])
            packet.duration = 1
            container.mux(packet)
    return path
