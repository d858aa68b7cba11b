"""The ingest stage: listed files and annotations in, one Source for each distinct content out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import apache_beam as beam
from msgspec import Struct

from gift.runtime.errors import InputError
from gift.runtime.hashing import digest
from gift.schemas.types import Failure
from gift.transforms.elements import Annotation, Source, Subtitles
from gift.transforms.engine import counters, progress
from gift.transforms.engine.failures import failure, guarded
from gift.transforms.engine.shuffle import Shuffler
from gift.transforms.engine.store import Store, source_folder
from gift.transforms.engine.transform import apply_function
from gift.transforms.ingest.identify import Identity, identify
from gift.transforms.ingest.importers import AnnotationFile, read_annotations
from gift.transforms.ingest.listing import Listed, list_files
from gift.transforms.ingest.matching import best_match, name_key, sidecar_language
from gift.transforms.ingest.splits import choose_split
from gift.transforms.ingest.text.encoding import MAX_SUBTITLE_BYTES, decode_text, read_bytes
from gift.transforms.ingest.text.subtitles import parse_subtitles
from gift.transforms.settings import IngestSettings


class _File(Struct):
    listed: Listed
    identity: Identity
    subtitles: list[str] = []
    annotations: list[Annotation] = []


class _Search(Struct):
    """How the search for an annotation's media ended, under one of its names."""

    annotation: str
    problem: str | None


@dataclass(eq=False)
class Ingest(beam.PTransform):
    """Gives (sources, failures). `forgotten` holds the ids of sources to leave out."""

    source: str
    annotation_files: Sequence[AnnotationFile]
    skip: Sequence[str]
    forgotten: frozenset[str]
    settings: IngestSettings
    store: Store
    shuffler: Shuffler

    def __post_init__(self) -> None:
        super().__init__("ingest")

    def expand(self, root: Any) -> Any:
        failures = []

        def step(elements: Any, function: Any, *arguments: Any) -> beam.PCollection:
            outputs = apply_function(elements, function.__name__, function, *arguments)
            failures.append(outputs.failures)
            return outputs.elements

        listed = step(root | "source" >> beam.Create([self.source]), _list, self.skip)
        files = step(self.shuffler.spread("deal", listed), _identify, self.store, self.settings, self.forgotten)
        annotations = step(root | "annotations" >> beam.Create(self.annotation_files), _import)
        matched = step(self.shuffler.group("by name", files, annotations), _match, self.store, self.forgotten)
        sources = step(self.shuffler.group("by content", matched), _settle, self.settings)
        return sources, failures | "failures" >> beam.Flatten()


def _list(source: str, skip: Sequence[str]) -> Iterator[Any]:
    for item in list_files(source, skip):
        if isinstance(item, Failure):
            yield failure(item.source_uri, item.stage, item.error)
        else:
            if not item.is_companion:
                progress.expect("ingest")
            yield item


def _identify(listed: Listed, store: Store, settings: IngestSettings, forgotten: frozenset[str]) -> list[Any]:
    key = name_key(listed.uri)
    if listed.is_companion:
        return [(key, listed)]
    counters.count("ingest", "files")
    return guarded(
        listed.uri, "ingest", lambda: [(key, _File(listed, identify(listed.uri, store, settings, forgotten)))]
    )


def _import(file: AnnotationFile) -> Iterator[Any]:
    for item in read_annotations(file):
        if isinstance(item, Failure):
            yield failure(item.source_uri, item.stage, item.error)
        else:
            counters.count("import", "annotations")
            for name in (item.media, *item.other_names):
                yield name_key(name), (name, item)


def _match(group: tuple[str, Iterable[Any]], store: Store, forgotten: frozenset[str]) -> Iterator[Any]:
    items = list(group[1])
    files = {item.listed.uri: item for item in items if isinstance(item, _File)}
    candidates = [(uri, file.identity.source_id, file.identity.probe.media == "video") for uri, file in files.items()]
    for name, annotation in (item for item in items if isinstance(item, tuple)):
        problem: str | None = "missing media: no usable file of this name is in the source"
        try:
            if uri := best_match(name, candidates):
                files[uri].annotations.append(annotation)
                problem = None
        except InputError as error:
            problem = str(error)
        yield f"{annotation.origin}\n{annotation.media}", _Search(digest(annotation), problem)
    companions = sorted({item.uri for item in items if isinstance(item, Listed)})
    for uri, file in files.items():
        if file.identity.source_id in forgotten:
            counters.count("ingest", "forgotten")
            continue
        sidecars = [(other, sidecar_language(uri, other)) for other in companions]
        for sidecar, language in [(file.listed.subtitles, "")] if file.listed.subtitles else sidecars:
            if language is not None and file.identity.probe.media != "image":
                try:
                    file.subtitles.append(_stored_subtitles(sidecar, language, file.identity.source_id, store))
                except InputError as error:
                    yield failure(sidecar, "ingest", f"{error}; these subtitles are not used")
        yield file.identity.source_id, file


def _stored_subtitles(uri: str, language: str, source_id: str, store: Store) -> str:
    subtitles = Subtitles(language or None, parse_subtitles(decode_text(read_bytes(uri, MAX_SUBTITLE_BYTES))))
    name = f"{source_folder(source_id)}/subtitles-{digest(subtitles)}"
    if store.entry(name) is None:
        store.put(name, subtitles)
    return name


def _settle(group: tuple[str, Iterable[Any]], settings: IngestSettings) -> Iterator[Any]:
    """A group holds either the copies of one content, or the searches for one name."""
    key, items = group[0], list(group[1])
    if isinstance(items[0], _File):
        yield _merge(key, items, settings)
    elif all(search.problem for search in items):
        (origin, media), rows = key.split("\n", 1), len({search.annotation for search in items})
        counters.count("import", "missing_media")
        problem = min(search.problem for search in items)
        yield failure(media, "import", f"{problem} (named by {rows} row{'s' * (rows > 1)} of {origin})")


def _merge(source_id: str, copies: list[_File], settings: IngestSettings) -> Source:
    files = sorted(copies, key=lambda file: (len(file.listed.uri), file.listed.uri))
    by_digest = {digest(annotation): annotation for file in files for annotation in file.annotations}
    annotations = [by_digest[key] for key in sorted(by_digest)]
    claims: list[Listed | Annotation] = [*(file.listed for file in files), *annotations]
    counters.count("ingest", "sources")
    counters.count("ingest", "copies", len(files) - 1)
    return Source(
        source_id=source_id,
        uri=files[0].listed.uri,
        probe=files[0].identity.probe,
        split=choose_split(source_id, (c.split for c in claims), (c.person for c in claims), settings),
        subtitles=sorted({name for file in files for name in file.subtitles}),
        annotations=annotations,
    )
