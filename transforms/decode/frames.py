"""A clip's frames from its source, sharper than any that are stored, for a stage that follows faces."""

import io
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from PIL import Image, ImageOps

from gift.runtime.errors import InputError, SetupError
from gift.schemas.types import PREVIEW_RATE, Timed
from gift.transforms.decode.command import Part, fitted_size, frames_command
from gift.transforms.decode.filling import packets
from gift.transforms.decode.watchdog import Watchdog
from gift.transforms.elements import Picture

T = TypeVar("T")
Frames = Iterable[tuple[float, np.ndarray]]
_STEP = 1 / PREVIEW_RATE
_SHARE_THAT_MUST_COME = 0.9
_PATIENCE_SECONDS = 600  # Without a seek, ffmpeg is silent until it reaches the clip.


class FrameRequest(NamedTuple):
    """`expected` are the times of the clip's frames when it was decoded, and `opening` is its first stored frame."""

    path: Path
    picture: Picture
    span: Timed
    expected: Sequence[float]
    opening: bytes
    longest_side: int
    blank: Sequence[Timed] = ()


def with_frames(request: FrameRequest, use: Callable[[Frames], T]) -> T:
    """Gives `use` (time, RGB array) at 12 a second. A picture that stays on screen comes again, as the same array."""
    needed = _SHARE_THAT_MUST_COME * (len(request.expected) - 1)
    for seeks in (True, False):  # A container may have no index to seek by, or a clock that jumps.
        times: list[float] = []
        result = use(_held(_decoded(request, times, seeks=seeks), request))
        if len(times) >= needed:
            return result
    raise InputError(f"it gave {len(times)} frames of the {len(request.expected)} that it had when it was decoded")


def stored_frame(jpeg: bytes) -> np.ndarray:
    return np.asarray(Image.open(io.BytesIO(jpeg)).convert("RGB"))


def _decoded(request: FrameRequest, times: list[float], *, seeks: bool) -> Iterator[tuple[float, np.ndarray]]:
    width, height = fitted_size(request.picture.width, request.picture.height, request.longest_side)
    with tempfile.TemporaryDirectory(prefix="gift-") as folder:
        part = Part(request.span.start, seeks)
        command = frames_command(request.path, request.picture, request.longest_side, Path(folder), part)
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen(command, cwd=folder, **pipes)  # type: ignore[call-overload]
        with process, Watchdog(process, _PATIENCE_SECONDS) as watchdog:
            for _, seconds, pixels in packets(process.stdout):
                watchdog.feed()
                time = round(max(seconds, request.span.start), 3)
                if time >= request.span.end:
                    return
                if not times or time > times[-1]:
                    times.append(time)
                    yield time, np.frombuffer(pixels, np.uint8).reshape(height, width, 3)
            if process.wait() < 0 and not watchdog.fired:
                raise SetupError(f"ffmpeg was killed while it read {request.path}, most likely for lack of memory.")


def _held(frames: Frames, request: FrameRequest) -> Iterator[tuple[float, np.ndarray]]:
    """Fills the gaps of a video with few frames."""
    size = fitted_size(request.picture.width, request.picture.height, request.longest_side)
    shown = np.asarray(ImageOps.fit(Image.fromarray(stored_frame(request.opening)), size))
    shown_at = request.expected[0] - _STEP
    for time, picture in frames:
        yield from _repeats(shown, shown_at, time, request.blank)
        shown_at, shown = time, picture
        yield time, picture
    yield from _repeats(shown, shown_at, request.span.end, request.blank)


def _repeats(
    picture: np.ndarray, shown_at: float, until: float, blank: Sequence[Timed]
) -> Iterator[tuple[float, np.ndarray]]:
    for time in np.arange(shown_at + _STEP, until - _STEP, _STEP):
        if not any(own.holds(time) for own in blank):
            yield round(float(time), 3), picture
