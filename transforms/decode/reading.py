"""Reads a file's clips: all that it is cut into, or one more span of it."""

import contextlib
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from gift.runtime.errors import InputError
from gift.schemas.types import Span
from gift.transforms.clip import ClipView
from gift.transforms.decode.assemble import assemble, decode_image, frame_rate, subtitles_within
from gift.transforms.decode.command import Part, decode_command, fitted_size, subtitle_path
from gift.transforms.decode.cutter import Cutter
from gift.transforms.decode.filling import filling
from gift.transforms.decode.losses import Losses, find_losses
from gift.transforms.decode.spool import Spool
from gift.transforms.elements import Decoded, Probe, Subtitles
from gift.transforms.ingest.text.encoding import MAX_SUBTITLE_BYTES
from gift.transforms.ingest.text.subtitles import parse_subtitles
from gift.transforms.settings import DecodeSettings, IngestSettings

_SAME_TIME = 0.002  # Times are rounded to milliseconds.


class Read(NamedTuple):
    """What is known only once all of a source has been decoded."""

    shots: list[float]
    subtitles: list[Subtitles]
    losses: Losses


def read_source(
    path: Path, probe: Probe, settings: DecodeSettings, limits: IngestSettings, keep: Callable[[Span, Decoded], object]
) -> Read:
    """Hands each clip to `keep`, in order and without subtitles."""
    if probe.media == "image":
        keep(Span(0.0, 0.0), decode_image(path, settings))
        return Read([], [], Losses())
    stated = probe.seconds
    with open_spool(probe, settings) as spool:
        cutter = Cutter(spool, settings, has_sound=bool(probe.sounds))
        command = decode_command(path, probe, settings, frame_rate(stated, settings.frames), spool.folder)
        with contextlib.closing(filling(spool, command, path, probe, limits)) as frames:
            for _ in frames:
                for clip in cutter.ready_clips():
                    keep(*clip)
        losses = find_losses(spool, path, probe, settings, limits.timeout)
        spool.blank = losses.blank
        for clip in cutter.last_clips(round(stated if stated and spool.lasts(stated) else spool.seconds, 3)):
            keep(*clip)
        embedded = [_embedded(subtitle_path(spool.folder, at), tag) for at, tag in probe.subtitles]
    return Read(cutter.shots, [track for track in embedded if track.lines], losses)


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
        list(filling(spool, command, local_path(), probe, limits, until=span.end))

    with contextlib.ExitStack() as stack:
        spool = stack.enter_context(open_spool(probe, settings))
        if expected:
            read_pictures(spool, Part(on_screen, seeks=True))
        if not _has_frames_at(spool, expected):  # Its container has no index to seek by, or its clock jumps.
            spool = stack.enter_context(open_spool(probe, settings))
            read_pictures(spool, Part(0.0, seeks=False))
        for clip in around:
            if clip.audio:
                spool.mix.add(clip.ref.start, np.round(clip.samples * 2**15).astype(np.int16).tobytes())
        spool.mix.finish()
        spool.blank = list(dict.fromkeys(own for clip in around for own in clip.timeline.blank))
        subtitles = subtitles_within(span, _joined_captions(around))
        return replace(assemble(spool, span, shots, settings), subtitles=subtitles)


@contextlib.contextmanager
def open_spool(probe: Probe, settings: DecodeSettings) -> Iterator[Spool]:
    size = fitted_size(probe.picture.width, probe.picture.height, settings.frame_size) if probe.picture else (0, 0)
    with tempfile.TemporaryDirectory(prefix="gift-") as folder, contextlib.closing(Spool(Path(folder), size)) as spool:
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
