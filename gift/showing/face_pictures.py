"""Pictures of faces, cut from a clip's stored footage."""

import io
from collections.abc import Callable, Sequence

import av
import numpy as np
from PIL import Image

from gift.runtime.errors import GiftError
from gift.schemas.types import PREVIEW_RATE
from gift.showing.clock import clock
from gift.showing.stored import Footage

TILE = 128  # Pixels.
_FACES_A_TILE = 2.0  # Its side, in face widths: room for the hair and the collar.


def picture_reader(footage: Footage, clip_start: float) -> Callable[[float], Image.Image]:
    def picture_at(time: float) -> Image.Image:
        try:
            if footage.preview:
                return _preview_frame(footage.preview, time - clip_start)
            nearest = np.abs(np.array(footage.frame_times) - time).argmin()
            return Image.open(io.BytesIO(footage.frames[nearest])).convert("RGB")
        except (av.FFmpegError, OSError) as error:
            raise GiftError(f"The stored picture at {clock(time)} is damaged: {error}") from error

    return picture_at


def _preview_frame(preview: bytes, seconds: float) -> Image.Image:
    with av.open(io.BytesIO(preview), "r", format="mp4") as video:
        video.seek(round(seconds * av.time_base))
        for frame in video.decode(video=0):
            if frame.time >= seconds - 0.5 / PREVIEW_RATE:
                break
        return frame.to_image()


def face_tile(picture: Image.Image, box: Sequence[float]) -> Image.Image:
    left, top, right, bottom = (edge * side for edge, side in zip(box, picture.size * 2, strict=True))
    x, y = (left + right) / 2, (top + bottom) / 2
    reach = max(right - left, bottom - top, 1) * _FACES_A_TILE / 2
    return picture.crop((x - reach, y - reach, x + reach, y + reach)).resize((TILE, TILE))
