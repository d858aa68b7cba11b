"""Reads a file's clips: all that it is cut into, or one more span of it."""

import contextlib
import functools
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from gift.runtime.errors import InputError
from gift.schemas.types import Span
from gift.transforms.clip import ClipView
from gift.transforms.decode.assemble import assemble, decode_image, frame_rate
from gift.transforms.decode.clip_plan import plan_clips
from gift.transforms.decode.command import Part, decode_command, subtitle_path
from gift.transforms.decode.pauses import Pauses
from gift.transforms.decode.scenes import opens_a_scene
from gift.transforms.decode.shots import shot_changes
from gift.transforms.decode.spool import Spool, fill
from gift.transforms.decode.thumbnails import Thumbnails
from gift.transforms.elements import Decoded, Probe, Subtitles
from gift.transforms.ingest.text.encoding import MAX_SUBTITLE_BYTES
from gift.transforms.ingest.text.subtitles import parse_subtitles
from gift.transforms.settings import DecodeSettings, IngestSettings

_SAME_TIME = 0.002  # Times are rounded to milliseconds.


def read_source(
    path: Path, probe: Probe, settings: DecodeSettings, limits: IngestSettings
) -> Iterator[tuple[Span, Decoded, list[float]]]:
    """Each clip, with the times of all the source's shot changes."""
    if probe.media == "image":
        yield Span(0.0, 0.0), decode_image(path, settings), []
        return
    stated = probe.seconds
    with _spool() as spool:
        command = decode_command(path, probe, settings, frame_rate(stated, settings.frames), spool.folder)
        fill(spool, command, path, probe, limits)
        seconds = stated if stated and spool.lasts(stated) else spool.seconds
        embedded = [_embedded(subtitle_path(spool.folder, at), tag) for at, tag in probe.subtitles]
        subtitles = [track for track in embedded if track.lines]
        thumbnails = Thumbnails(spool.times, spool.frame)
        shots = shot_changes(thumbnails)
        is_new_scene = functools.partial(opens_a_scene, thumbnails, shots)
        for span in plan_clips(round(seconds, 3), shots, is_new_scene, Pauses(spool.sound), settings.clip_seconds):
            yield span, assemble(spool, span, shots, subtitles, settings), shots


def read_span(
    local_path: Callable[[], Path],
    probe: Probe,
    span: Span,
    shots: Sequence[float],
    around: Sequence[ClipView],
    settings: DecodeSettings,
    limits: IngestSettings,
) -> Decoded:
    """`around` are the source's own clips that the span touches. Only its pictures are read from the file."""
    known = [time for clip in around for time in clip.timeline.preview_times if time < span.end]
    on_screen = max((time for time in known if time <= span.start), default=span.start)
    expected = [time for time in known if time >= on_screen]
    pictures_only = replace(probe, sounds=[], subtitles=[])
    rate = frame_rate(span.seconds, settings.frames)

    def read_pictures(spool: Spool, part: Part) -> None:
        command = decode_command(local_path(), pictures_only, settings, rate, spool.folder, part)
        fill(spool, command, local_path(), probe, limits, until=span.end)

    with contextlib.ExitStack() as stack:
        spool = stack.enter_context(_spool())
        if expected:
            read_pictures(spool, Part(on_screen, seeks=True))
        if not _has_frames_at(spool, expected):  # Its container has no index to seek by, or its clock jumps.
            spool = stack.enter_context(_spool())
            read_pictures(spool, Part(0.0, seeks=False))
        for clip in around:
            if clip.audio:
                spool.add_sound(clip.ref.start, np.round(clip.samples * 2**15).astype(np.int16).tobytes())
        return assemble(spool, span, shots, _joined_captions(around), settings)


@contextlib.contextmanager
def _spool() -> Iterator[Spool]:
    with tempfile.TemporaryDirectory(prefix="gift-") as scratch, contextlib.closing(Spool(Path(scratch))) as spool:
        yield spool


def _has_frames_at(spool: Spool, times: Sequence[float]) -> bool:
    decoded = np.array(spool.times)
    return all((np.abs(decoded - time) < _SAME_TIME).any() for time in times)


def _joined_captions(clips: Sequence[ClipView]) -> list[Subtitles]:
    """Every clip of a source has the same tracks, and a line across a cut is in both its clips."""
    joined = []
    for parts in zip(*(clip.result("captions", list[Subtitles]) for clip in clips), strict=True):
        joined.append(Subtitles(parts[0].language, list(dict.fromkeys(line for part in parts for line in part.lines))))
    return joined


def _embedded(path: Path, language: str | None) -> Subtitles:
    if path.stat().st_size > MAX_SUBTITLE_BYTES:
        raise InputError(f"its embedded subtitles are over the limit of {MAX_SUBTITLE_BYTES >> 20} MB")
    text = path.read_text("utf-8", errors="replace")
    return Subtitles(language, parse_subtitles(text) if text.strip() else [])
