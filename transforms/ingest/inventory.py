"""Every file of a source, with the subtitles, turns and annotations that name it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from gift.runtime import storage
from gift.runtime.errors import InputError
from gift.runtime.hashing import digest
from gift.schemas.types import Failure
from gift.transforms.elements import Annotation
from gift.transforms.engine import counters
from gift.transforms.engine.failures import failure, reported
from gift.transforms.engine.notices import Notice
from gift.transforms.engine.store import Store
from gift.transforms.ingest.identify import Identity, identify
from gift.transforms.ingest.importers import AnnotationFile, read_annotations
from gift.transforms.ingest.leftovers import find_leftovers, leftover_notices
from gift.transforms.ingest.listing import Listed, list_files, root_folder
from gift.transforms.ingest.matching import match_annotations
from gift.transforms.ingest.rttm_files import RttmTurns, pair_rttm
from gift.transforms.ingest.sidecars import Sidecar, is_subtitles, pair_sidecars
from gift.transforms.settings import IngestSettings

T = TypeVar("T")


@dataclass(frozen=True)
class Intake:
    """What is to be ingested. `skip` names the run's own files, and `forgotten` has the ids of sources to leave out."""

    source: str
    annotation_files: Sequence[AnnotationFile]
    skip: Sequence[str]
    forgotten: frozenset[str]
    settings: IngestSettings
    store: Store
    keeps_options: bool = True

    def identify(self, uri: str) -> Identity:
        return identify(uri, self.store, self.settings, self.forgotten)


class Candidate(Struct, frozen=True):
    """A file that may turn out to be a source."""

    listed: Listed
    sidecars: list[Sidecar]
    annotations: list[Annotation]
    rttm: RttmTurns | None = None


class Inventory(Struct, frozen=True):
    candidates: list[Candidate]
    failures: list[Failure]


def take_inventory(intake: Intake) -> Inventory:
    failures: list[Failure] = []
    encoding = intake.settings.encoding
    listing = list(_without_failures(list_files(intake.source, intake.skip, encoding), failures))
    files = [listed for listed in listing if not listed.is_companion]
    sidecars = pair_sidecars(listed.uri for listed in listing)
    rttm = pair_rttm((listed.uri for listed in listing), {listed.uri for listed in files}, encoding)
    failures += map(reported, rttm.failures)
    annotations = _annotations_by_file(files, intake, failures) if intake.annotation_files else {}
    leftovers = {uri: why for uri, why in find_leftovers(files).items() if uri not in annotations}
    failures += map(reported, [*leftover_notices(leftovers), *_unused_subtitles(listing, sidecars)])
    candidates = []
    for listed in (listed for listed in files if listed.uri not in leftovers):
        subtitles = [Sidecar(listed.subtitles)] if listed.subtitles else sidecars.get(listed.uri, [])
        turns = rttm.by_recording.get(listed.uri)
        candidates.append(Candidate(listed, subtitles, annotations.pop(listed.uri, []), turns))
    return Inventory(candidates, failures)


def missing_media(annotations: Iterable[Annotation], problem: str) -> Iterator[Failure]:
    """One line for each name."""
    distinct = defaultdict(set)
    for annotation in annotations:
        distinct[annotation.origin, annotation.media].add(digest(annotation))
    for (origin, media), rows in distinct.items():
        counters.count("import", "missing_media")
        named_by = "1 row" if len(rows) == 1 else f"{len(rows)} rows"
        yield failure(media, "import", f"missing media: {problem} (named by {named_by} of {origin})")


def _unused_subtitles(listing: Sequence[Listed], sidecars: Mapping[str, list[Sidecar]]) -> Iterator[Notice]:
    used = {own.uri for paired in sidecars.values() for own in paired} | {listed.subtitles for listed in listing}
    problem = "these subtitles fit no recording's name; name them as it is, or in a manifest's `subtitles` column"
    for listed in listing:
        if is_subtitles(listed.uri) and listed.uri not in used:
            yield Notice(listed.uri, "ingest", problem, "ignored")


def _annotations_by_file(files: list[Listed], intake: Intake, failures: list[Failure]) -> dict[str, list[Annotation]]:
    tables = [replace(file, encoding=intake.settings.encoding) for file in intake.annotation_files]
    rows = (row for file in tables for row in read_annotations(file))
    annotations = list(_without_failures(rows, failures))
    counters.count("import", "annotations", len(annotations))
    if not intake.keeps_options:
        for origin, count in Counter(own.origin for own in annotations if own.options).items():
            dropped = f"the options of {count} questions are left out; questions.imported_options=true keeps them"
            failures.append(reported(Notice(origin, "import", dropped, "dropped")))
    uris = list(dict.fromkeys(listed.uri for listed in files))
    matches = match_annotations(annotations, uris, root_folder(intake.source), lambda tied: _are_copies(tied, intake))
    for problem, unmatched in matches.missing.items():
        failures.extend(missing_media(unmatched, problem))
    return matches.found


def _without_failures(items: Iterable[T | Failure], failures: list[Failure]) -> Iterator[T]:
    for item in items:
        if isinstance(item, Failure):
            failures.append(reported(item))
        else:
            yield item


def _are_copies(uris: list[str], intake: Intake) -> bool:
    """Sizes nearly always settle it, and spare the hashing."""

    def size(uri: str) -> int | None:
        file = storage.stat(uri)
        return file.size_in_bytes if file else None

    first, *others = uris
    if any(size(uri) != size(first) for uri in others):
        return False
    try:
        source_id = intake.identify(first).source_id
        return all(intake.identify(uri).source_id == source_id for uri in others)
    except InputError:  # The file gets its own line when its turn comes.
        return False
