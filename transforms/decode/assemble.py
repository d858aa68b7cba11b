"""One clip's stored media: candidate frames, sound and a small preview video."""

import bisect
import io
import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import soundfile
from PIL import Image, ImageOps

from gift.runtime.errors import InputError
from gift.schemas.types import PREVIEW_RATE, SAMPLE_RATE, Span
from gift.transforms.decode.spool import Spool, in_colour
from gift.transforms.elements import MINIATURE_SIDE, Decoded, Subtitles
from gift.transforms.ingest.probe import open_image
from gift.transforms.settings import DecodeSettings

_DENSE_RATE = 5 * PREVIEW_RATE
_SPARE_FRAMES = 1.25
_LONGEST_WAIT = 0.25  # Seconds, for a clip's first frame.
_JPEG_QUALITY = 97  # An encoder sees the blocks of a coarser one.


def frame_rate(seconds: float | None, frames: int) -> int:
    """How densely to keep frames so that a span has enough. A multiple of the preview's rate, so that both agree."""
    is_enough = seconds and seconds * PREVIEW_RATE >= frames * _SPARE_FRAMES
    return PREVIEW_RATE if is_enough else _DENSE_RATE


def assemble(spool: Spool, span: Span, shots: Sequence[float], settings: DecodeSettings) -> Decoded:
    inside = range(bisect.bisect_left(spool.times, span.start), bisect.bisect_left(spool.times, span.end))
    opens_empty = not inside or spool.times[inside.start] - span.start > _LONGEST_WAIT
    is_blank = any(own.holds(span.start) for own in spool.blank)
    if opens_empty and inside.start and not is_blank:  # A still picture stays on screen until the next one.
        inside = range(inside.start - 1, inside.stop)
    times = {index: max(spool.times[index], span.start) for index in inside}
    dense = _thinned(times, frame_rate(span.seconds, settings.frames))
    chosen = [dense[at] for at in evenly_in_time([times[index] for index in dense], span, settings.frames)]
    preview, thumbnails = _thinned(times, PREVIEW_RATE), spool.thumbnails()
    return Decoded(
        frame_times=[times[index] for index in chosen],
        frames=[_jpeg(spool.frame(index)) for index in chosen],
        audio=_flac(spool.sound(span.start, span.end)) if spool.sample_count else None,
        preview=h264((times[i] - span.start, spool.frame(i)) for i in preview) if preview else None,
        preview_times=[times[index] for index in preview],
        shots=[time for time in shots if span.start < time < span.end],
        miniatures=b"".join(_miniature(thumbnails[index]) for index in preview),
        blank=spans_within(span, spool.blank),
    )


def spans_within(span: Span, spans: Iterable[Span]) -> list[Span]:
    return [own for own in spans if own.overlap(span) > 0]


def subtitles_within(span: Span, subtitles: Sequence[Subtitles]) -> list[Subtitles]:
    return [Subtitles(own.language, [line for line in own.lines if line.overlap(span) >= 0]) for own in subtitles]


def evenly_in_time(times: Sequence[float], span: Span, count: int) -> list[int]:
    """Indices of `count` distinct frames, each nearest the middle of an equal slice; all of them if too few."""
    if len(times) <= count:
        return list(range(len(times)))
    first, last = max(span.start, times[0]), min(span.end, times[-1])
    targets = first + (np.arange(count) + 0.5) * (last - first) / count
    nearest = np.abs(np.array(times)[None] - targets[:, None]).argmin(1)
    chosen: list[int] = []
    for place, wanted in enumerate(nearest.tolist()):
        earliest = chosen[-1] + 1 if chosen else 0
        latest = len(times) - (count - place)  # Leaves a frame for each slice still to come.
        chosen.append(min(max(wanted, earliest), latest))
    return chosen


def decode_image(path: Path, settings: DecodeSettings) -> Decoded:
    try:
        with open_image(path) as file:
            image = ImageOps.exif_transpose(file)
            if image.mode.startswith("I"):  # Converting 16-bit grey would clip it to white.
                image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
            image.thumbnail((settings.frame_size,) * 2)
            flat = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    except MemoryError:
        raise
    except Exception as error:  # Pillow lets through whatever its parsing raised.
        raise InputError(f"the image is truncated or damaged: {error}") from error
    jpeg = io.BytesIO()
    flat.convert("RGB").save(jpeg, "JPEG", quality=92)
    return Decoded(frame_times=[0.0], frames=[jpeg.getvalue()], audio=None)


def _thinned(times: dict[int, float], rate: int) -> list[int]:
    firsts: dict[int, int] = {}
    for index, time in times.items():
        firsts.setdefault(math.floor((time + 0.0006) * rate), index)  # Times were rounded to milliseconds.
    return list(firsts.values())


def _jpeg(planes: np.ndarray) -> bytes:
    return cv2.imencode(".jpg", in_colour(planes), [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1].tobytes()


def _miniature(thumbnail: np.ndarray) -> bytes:
    grey = cv2.cvtColor(thumbnail, cv2.COLOR_BGR2GRAY)
    return cv2.resize(grey, (MINIATURE_SIDE, MINIATURE_SIDE), interpolation=cv2.INTER_AREA).tobytes()


def _flac(samples: np.ndarray) -> bytes:
    file = io.BytesIO()
    soundfile.write(file, samples, SAMPLE_RATE, format="FLAC", subtype="PCM_16")
    return file.getvalue()


def h264(frames: Iterable[tuple[float, np.ndarray]]) -> bytes:
    """Of (seconds, planar 4:2:0 frame)."""
    file, tick = io.BytesIO(), Fraction(1, 1000)
    with av.open(file, "w", format="mp4", options={"fflags": "+bitexact"}) as container:
        # One thread gives the same bytes on every machine.
        options = {"preset": "ultrafast", "crf": "25", "threads": "1", "bf": "0", "g": "48"}
        stream = container.add_stream("libx264", rate=PREVIEW_RATE, options=options)
        stream.pix_fmt, stream.codec_context.time_base = "yuv420p", tick
        for number, (seconds, planes) in enumerate(frames):
            frame = av.VideoFrame.from_numpy_buffer(planes, format="yuv420p")
            if number == 0:
                stream.height, stream.width = frame.height, frame.width
            frame.pts, frame.time_base = round(seconds / tick), tick
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return file.getvalue()
