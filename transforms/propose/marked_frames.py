"""The frames that a model is shown: each with its time, and each known face boxed under its id."""

import io
from collections.abc import Sequence

import numpy as np

from gift.runtime.text import seconds
from gift.schemas.types import Track
from gift.transforms.clip import ClipView
from gift.transforms.propose.cast import Cast

_NEAR_SECONDS = 0.05
_COLOURS = ("yellow", "cyan", "lime", "magenta", "orange", "white")
_LETTERING = {"font_size": 18, "stroke_width": 2, "stroke_fill": "black"}
_QUALITY = 85


def marked_frames(clip: ClipView, cast: Cast, count: int) -> list[bytes]:
    times = clip.timeline.frame_times
    chosen = dict.fromkeys(np.linspace(0, len(times) - 1, min(count, len(times))).round().astype(int))
    return [_marked(clip.frames[at], times[at], clip.perceived.tracks, cast) for at in chosen]


def _marked(frame: bytes, time: float, tracks: Sequence[Track], cast: Cast) -> bytes:
    from PIL import Image, ImageDraw

    picture = Image.open(io.BytesIO(frame)).convert("RGB")
    draw = ImageDraw.Draw(picture)
    draw.text((4, 2), seconds(time), "white", **_LETTERING)  # type: ignore[arg-type]
    for track in tracks:
        name = cast.id_of(track.person)
        if name and track.times and track.times[0] - _NEAR_SECONDS <= time <= track.times[-1] + _NEAR_SECONDS:
            box = track.boxes[int(np.abs(np.array(track.times) - time).argmin())]
            left, top, right, bottom = np.array(box) * (picture.size * 2)
            colour = _COLOURS[list(cast.people).index(name) % len(_COLOURS)]
            draw.rectangle((left, top, right, bottom), outline=colour, width=2)
            draw.text((left, max(0, top - 22)), name, colour, **_LETTERING)  # type: ignore[arg-type]
    output = io.BytesIO()
    picture.save(output, "JPEG", quality=_QUALITY)
    return output.getvalue()
