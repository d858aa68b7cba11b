"""The decode stage: a Source in, its ClipRefs out."""

import contextlib
import functools
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import apache_beam as beam
from msgspec import Struct
from msgspec.structs import replace

from gift.runtime import storage
from gift.runtime.errors import InputError
from gift.runtime.hashing import digest
from gift.schemas.types import Evidence, Span
from gift.transforms.elements import Annotation, ClipRef, Decoded, Probe, Source, Subtitles
from gift.transforms.engine import counters
from gift.transforms.engine.batching import Overlapped
from gift.transforms.engine.store import Store, source_folder
from gift.transforms.ingest.text.encoding import MAX_SUBTITLE_BYTES
from gift.transforms.ingest.text.subtitles import parse_subtitles
from gift.transforms.settings import DecodeSettings, IngestSettings

MAX_SPAN_SECONDS = 900
_VERSION = 1


class _Plan(Struct, frozen=True):
    seconds: float
    cuts: list[Span]
    media_bytes: dict[str, int]  # By clip id.


def decode_source(
    source: Source, store: Store, settings: DecodeSettings, limits: IngestSettings
) -> tuple[list[ClipRef], list[str]]:
    """The source's clips, and what was wrong with any annotation's span."""
    key = digest(_VERSION, settings)
    asked = sorted({(a.start, a.end) for a in source.annotations}, key=str)
    plan_name = f"{source_folder(source.source_id)}/clips-{digest(key, asked)}"
    plan = store.find(plan_name, _Plan)
    if plan and all(store.has(_result_name(source, clip_id, key)) for clip_id in plan.media_bytes):
        counters.cache_hit("decode")
    else:
        with counters.working("decode"):
            plan = _decode(source, key, store, settings, limits)
        store.put(plan_name, plan)
    spans, problems = _spans(source, plan.seconds, plan.cuts)
    refs = [
        ClipRef(
            span.start,
            span.end,
            clip_id=(clip_id := _clip_id(source, span)),
            source_id=source.source_id,
            uri=source.uri,
            media=source.probe.media,
            split=source.split,
            is_cut=span in plan.cuts,
            media_bytes=plan.media_bytes[clip_id],
            subtitles=source.subtitles,
            annotations=annotations,
            results={"decode": _result_name(source, clip_id, key)},
        )
        for span, annotations in spans.items()
    ]
    counters.count("decode", "clips", len(refs))
    counters.count("decode", "media_ms", 1000 * plan.seconds)
    return refs, problems


class Decode(beam.PTransform):
    def __init__(self, store: Store, settings: DecodeSettings, limits: IngestSettings) -> None:
        super().__init__("decode")
        self._arguments = store, settings, limits

    def expand(self, sources: beam.PCollection) -> Any:
        each = Overlapped(functools.partial(_decode_guarded, arguments=self._arguments))
        return sources | beam.ParDo(each).with_outputs(counters.FAILURES, main="refs")


def _decode_guarded(source: Source, arguments: tuple[Any, ...]) -> list[Any]:
    def work() -> Iterator[Any]:
        refs, problems = decode_source(source, *arguments)
        yield from refs
        yield from (counters.failure(source.uri, "decode", problem) for problem in problems)

    return counters.guarded(source.uri, "decode", work)


def _clip_id(source: Source, span: Span) -> str:
    return f"{source.source_id}-{round(span.start * 1000):08d}-{round(span.end * 1000):08d}"


def _result_name(source: Source, clip_id: str, key: str) -> str:
    return f"{source_folder(source.source_id)}/decode-{digest(clip_id, key)}"


def _spans(source: Source, seconds: float, cuts: list[Span]) -> tuple[dict[Span, list[Annotation]], list[str]]:
    spans: dict[Span, list[Annotation]] = {span: [] for span in cuts}
    problems = []
    for annotation in source.annotations:
        start, end = annotation.start or 0.0, min(annotation.end or seconds, seconds)
        if annotation.may_be_cut and seconds < (annotation.end or 0) - start + 1:
            start, end = 0.0, seconds
        span = Span(start, seconds if seconds - end < 0.25 else end)  # Corpora round the end of a whole video.
        about = f"{annotation.origin} ({annotation.question or 'a label'})"
        annotation = replace(
            annotation, labels=[fitted for x in annotation.labels if (fitted := _fitted(x, source.probe))]
        )
        if source.probe.media == "image":
            spans[cuts[0]].append(annotation)
        elif span.seconds < 0.05:
            problems.append(f"{about} starts at {start:g} s, but the media ends at {seconds:g} s")
        elif span.seconds > MAX_SPAN_SECONDS:
            problems.append(f"{about} covers {span.seconds:.0f} s; give a start and end within {MAX_SPAN_SECONDS} s")
        else:
            spans.setdefault(span, []).append(annotation)
    return spans, problems


def _fitted(label: Evidence, probe: Probe) -> Evidence | None:
    """A corpus's label as it applies to this file: none for a modality that it lacks, and its box as fractions."""
    seen, heard = probe.media != "audio", bool(probe.sounds)
    if not {"face": seen, "voice": heard, "sound": heard}.get(label.modality, True):
        return None
    if label.modality == "scene" and not (seen and heard):  # All that there is to go by is one modality.
        label = replace(label, modality="face" if seen else "voice")
    if label.box and probe.image_size:
        box = [round(min(1.0, max(0.0, side / probe.image_size[at % 2])), 3) for at, side in enumerate(label.box)]
        return replace(label, box=box)
    return label


def _decode(source: Source, key: str, store: Store, settings: DecodeSettings, limits: IngestSettings) -> _Plan:
    # Imported here, so that a run with nothing to decode does not wait for them.
    from gift.transforms.decode import assemble, command, cuts, spool

    sizes = {}

    def keep(span: Span, decoded: Decoded) -> None:
        clip_id = _clip_id(source, span)
        store.put(_result_name(source, clip_id, key), decoded)
        sizes[clip_id] = sum(len(part or b"") for part in (*decoded.frames, decoded.audio, decoded.preview))

    with storage.local_copy(source.uri) as path, tempfile.TemporaryDirectory(prefix="gift-") as scratch:
        if source.probe.media == "image":
            keep(Span(0.0, 0.0), assemble.decode_image(path, settings))
            return _Plan(0.0, [Span(0.0, 0.0)], sizes)
        stated, folder = source.probe.seconds, Path(scratch)
        lengths = [stated, *((a.end or stated or 0) - (a.start or 0) for a in source.annotations)]
        rate = max(assemble.frame_rate(length, settings.frames) for length in lengths)
        with contextlib.closing(spool.Spool(folder)) as media:
            spool.fill(media, command.decode_command(path, source.probe, settings, rate, folder), path, stated, limits)
            seconds = round(stated if stated and abs(stated - media.seconds) < 0.15 else media.seconds, 3)
            subtitles = [_embedded(command.subtitle_path(folder, at), tag) for at, tag in source.probe.subtitles]
            shots = cuts.shot_changes(media.times, map(media.frame, range(len(media.times))))
            planned = cuts.plan_clips(seconds, shots, media.sound, settings.clip_seconds)
            for span in _spans(source, seconds, planned)[0]:
                keep(span, assemble.assemble(media, span, shots, [s for s in subtitles if s.cues], settings))
    return _Plan(seconds, planned, sizes)


def _embedded(path: Path, language: str | None) -> Subtitles:
    if path.stat().st_size > MAX_SUBTITLE_BYTES:
        raise InputError(f"its embedded subtitles are over the limit of {MAX_SUBTITLE_BYTES >> 20} MB")
    text = path.read_text("utf-8", errors="replace")
    return Subtitles(language, parse_subtitles(text) if text.strip() else [])
