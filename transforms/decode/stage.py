"""The decode stage: a Source in, its ClipRefs out. Each clip's media is stored in parts.

A source is decoded and cut once, whatever is asked about it. A span that only an annotation names is decoded by
itself, so adding a question changes nothing else.
"""

import contextlib
import functools
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from gift.runtime import ffmpeg
from gift.runtime.hashing import digest
from gift.schemas.ids import clip_id_of
from gift.schemas.types import Failure, Span
from gift.transforms.clip import MEDIA_PARTS, ClipView
from gift.transforms.decode.source_files import fetch_source
from gift.transforms.decode.spans import annotated_spans
from gift.transforms.elements import ClipRef, Decoded, Probe, Source, Timeline
from gift.transforms.engine import counters, processes
from gift.transforms.engine.backends import library_version
from gift.transforms.engine.code_fingerprint import code_fingerprint
from gift.transforms.engine.failures import guarded, reported
from gift.transforms.engine.notices import Notice
from gift.transforms.engine.stage import Memory
from gift.transforms.engine.store import Entry, Store, source_folder
from gift.transforms.networks import catalogue, speaker_segmentation
from gift.transforms.settings import DecodeSettings, IngestSettings

MEMORY = Memory(batch=0.3)


class _Cuts(Struct, frozen=True):
    seconds: float
    spans: list[Span]
    shots: list[float]
    segmentation: str | None = None  # The revision that heard where turns end.
    damage: list[str] = []
    gaps: list[str] = []


def decode_or_fail(
    source: Source, store: Store, settings: DecodeSettings, limits: IngestSettings
) -> list[ClipRef | Failure]:
    def work() -> Iterator[ClipRef | Failure]:
        refs, problems = decode_source(source, store, settings, limits)
        yield from refs
        yield from map(reported, problems)

    return guarded(source.uri, "decode", work)


def decode_source(
    source: Source, store: Store, settings: DecodeSettings, limits: IngestSettings
) -> tuple[list[ClipRef], list[Failure]]:
    """The source's clips, what is missing from it, and what was wrong with any annotation's span."""
    with contextlib.ExitStack() as stack:
        decoder = _Decoder(source, store, settings, limits, stack)
        cuts = decoder.cuts()
        spans, problems = annotated_spans(source, cuts.seconds, cuts.spans)
        refs = []
        for span, annotations in spans.items():
            parts = decoder.parts(span) or decoder.decode_span(span, cuts)
            refs.append(replace(decoder.ref(span, parts), is_cut=span in cuts.spans, annotations=annotations))
    counters.count("decode", "clips", len(refs))
    counters.count("decode", "media_ms", 1000 * cuts.seconds)
    failures = [Failure(source.uri, "decode", problem) for problem in cuts.damage + problems]
    return refs, [*failures, *(Notice(source.uri, "decode", gap, "ignored") for gap in cuts.gaps)]


def store_parts(decoded: Decoded, store: Store, names: dict[str, str], engine: str = "") -> dict[str, Entry]:
    parts = {
        "timeline": Timeline(decoded.frame_times, decoded.preview_times, decoded.shots, decoded.blank),
        "frames": decoded.frames,
        "audio": decoded.audio or b"",
        "preview": decoded.preview or b"",
        "miniatures": decoded.miniatures,
        "captions": decoded.subtitles,
    }
    return {part: store.put(names[part], parts[part], engine) for part in MEDIA_PARTS}


def _cut_and_store(
    path: Path,
    probe: Probe,
    settings: DecodeSettings,
    limits: IngestSettings,
    store: Store,
    names: Callable[[Span], dict[str, str]],
) -> tuple[_Cuts, list[dict[str, Entry]]]:
    # Imported here, so that a run with nothing to decode does not wait for them.
    from gift.transforms.decode.assemble import spans_within, subtitles_within
    from gift.transforms.decode.reading import read_source

    parts: dict[Span, dict[str, Entry]] = {}

    def keep(span: Span, decoded: Decoded) -> None:
        parts[span] = store_parts(decoded, store, names(span), _engine())

    shots, subtitles, losses = read_source(path, probe, settings, limits, keep)
    for span in parts if subtitles else ():
        parts[span]["captions"] = store.put(names(span)["captions"], subtitles_within(span, subtitles), _engine())
    for span in parts:  # Damage is known only at the end, when the earlier clips have been stored.
        if blank := spans_within(span, losses.blank):
            name = names(span)["timeline"]
            parts[span]["timeline"] = store.put(name, replace(store.get(name, Timeline), blank=blank), _engine())
    spans = list(parts)
    return _Cuts(spans[-1].end, spans, shots, damage=losses.damage, gaps=losses.gaps), list(parts.values())


def _part_names(source_id: str, key: str, span: Span) -> dict[str, str]:
    return {
        part: f"{source_folder(source_id)}/{part}-{digest(clip_id_of(source_id, span), key)}" for part in MEDIA_PARTS
    }


@functools.cache
def _engine() -> str:
    return ", ".join([ffmpeg.version(), *map(library_version, ("av", "pillow", "opencv-python-headless"))])


class _Decoder:
    def __init__(
        self,
        source: Source,
        store: Store,
        settings: DecodeSettings,
        limits: IngestSettings,
        stack: contextlib.ExitStack,
    ) -> None:
        self._source = source
        self._store = store
        self._settings = settings
        self._limits = limits
        self._stack = stack
        self._key = digest(source.probe, settings, _engine(), code_fingerprint(__name__))
        self._parts: dict[Span, dict[str, Entry]] = {}
        self._path: Path | None = None

    def cuts(self) -> _Cuts:
        name = f"{source_folder(self._source.source_id)}/decode-{self._key}"
        cuts = self._store.find(name, _Cuts)
        if cuts and cuts.segmentation == self._segmentation(cuts) and all(map(self.parts, cuts.spans)):
            counters.cache_hit("decode")
            return cuts
        with counters.working("decode"):
            names = functools.partial(_part_names, self._source.source_id, self._key)
            job = self._local_path(), self._source.probe, self._settings, self._limits, self._store, names
            cuts, parts = processes.on_a_core(_cut_and_store, *job)
        self._parts |= zip(cuts.spans, parts, strict=True)
        self._store.put(name, replace(cuts, segmentation=self._segmentation(cuts)))
        return cuts

    def parts(self, span: Span) -> dict[str, Entry] | None:
        if span not in self._parts:
            found = {part: entry for part, name in self._names(span).items() if (entry := self._store.entry(name))}
            if len(found) < len(MEDIA_PARTS):
                return None
            self._parts[span] = found
        return self._parts[span]

    def decode_span(self, span: Span, cuts: _Cuts) -> dict[str, Entry]:
        from gift.transforms.decode.reading import read_span

        touched = [cut for cut in cuts.spans if cut.overlap(span) > 0]
        around = [ClipView(self.ref(cut, self._parts[cut]), self._store) for cut in touched]
        with counters.working("decode spans"):
            probe = self._source.probe
            decoded = read_span(self._local_path, probe, span, cuts.shots, around, self._settings, self._limits)
            self._parts[span] = store_parts(decoded, self._store, self._names(span), _engine())
        return self._parts[span]

    def ref(self, span: Span, parts: dict[str, Entry]) -> ClipRef:
        source = self._source
        return ClipRef(
            span.start,
            span.end,
            clip_id=clip_id_of(self._source.source_id, span),
            source_id=source.source_id,
            media=source.probe.media,
            uri=source.uri,
            picture=source.probe.picture,
            split=source.split,
            subtitles=source.subtitles,
            rttm=source.rttm,
            results=parts,
        )

    def _segmentation(self, cuts: _Cuts) -> str | None:
        """It completes the key. Only decoding tells whether a source is cut, and one that is not needs no model."""
        was_heard = len(cuts.spans) > 1 and self._source.probe.sounds
        return catalogue.revision(speaker_segmentation.DEFAULT_MODEL) if was_heard else None

    def _names(self, span: Span) -> dict[str, str]:
        return _part_names(self._source.source_id, self._key, span)

    def _local_path(self) -> Path:
        """A file in a bucket is fetched once, and only if something must be decoded."""
        if self._path is None:
            self._path = fetch_source(self._source.uri, self._stack)
        return self._path
