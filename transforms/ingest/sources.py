"""From files to sources: each file is examined by itself, and then the copies of one content become one Source."""

import posixpath
import statistics
from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from gift.runtime.errors import InputError
from gift.runtime.hashing import digest
from gift.schemas.types import Failure
from gift.transforms.elements import Annotation, Source, Subtitles
from gift.transforms.engine import counters
from gift.transforms.engine.failures import failure, reported
from gift.transforms.engine.store import Store, source_folder
from gift.transforms.ingest.identify import Identity
from gift.transforms.ingest.inventory import Candidate, Intake, missing_media
from gift.transforms.ingest.listing import Listed
from gift.transforms.ingest.matching import NOT_FOUND
from gift.transforms.ingest.rttm_files import RttmTurns
from gift.transforms.ingest.splits import SplitClaims, assign_splits
from gift.transforms.ingest.text.encoding import MAX_SUBTITLE_BYTES, read_text
from gift.transforms.ingest.text.subtitles import parse_subtitles
from gift.transforms.settings import IngestSettings


class UsableFile(Struct, frozen=True):
    candidate: Candidate
    identity: Identity
    subtitles: list[str]  # Names in the work store.
    rttm: str | None = None


class Examined(Struct, frozen=True):
    """`file` is None where it is unusable or forgotten."""

    file: UsableFile | None
    failures: list[Failure]
    is_forgotten: bool = False


def examine(candidate: Candidate, intake: Intake) -> Examined:
    counters.count("ingest", "files")
    uri = candidate.listed.uri
    try:
        identity = intake.identify(uri)
    except InputError as error:
        return Examined(None, [failure(uri, "ingest", error), *missing_media(candidate.annotations, NOT_FOUND)])
    if identity.source_id in intake.forgotten:
        counters.count("ingest", "forgotten")
        return Examined(None, list(missing_media(candidate.annotations, NOT_FOUND)), is_forgotten=True)
    subtitles = []
    failures: list[Failure] = []
    for sidecar in [] if identity.probe.media == "image" else candidate.sidecars:
        try:
            read = read_text(sidecar.uri, MAX_SUBTITLE_BYTES, intake.settings.encoding)
            track = Subtitles(sidecar.language, parse_subtitles(read.text))
            subtitles.append(_stored("subtitles", track, identity.source_id, intake.store))
            failures += map(reported, read.notices(sidecar.uri, "ingest"))
        except InputError as error:
            failures.append(failure(sidecar.uri, "ingest", f"{error}; these subtitles are not used"))
    rttm = None
    if candidate.rttm:
        try:
            rttm = _stored_turns(candidate.rttm, identity, intake.store)
        except InputError as error:
            failures.append(failure(candidate.rttm.uri, "ingest", f"{error}; these turns are not used"))
    return Examined(UsableFile(replace(candidate, rttm=None), identity, subtitles, rttm), failures)


def merge_into_sources(files: Iterable[UsableFile], settings: IngestSettings) -> Iterator[Source]:
    """`files` must hold each one's copies, and all the files that share a person with it."""
    copies = defaultdict(list)
    for file in files:
        copies[file.identity.source_id].append(file)
    claims = {source_id: split_claims(file.candidate for file in own) for source_id, own in copies.items()}
    for source_id, split in assign_splits(claims, settings).items():
        own = sorted(copies[source_id], key=lambda file: (len(file.identity.uri), file.identity.uri))
        uris = {file.identity.uri for file in own}
        counters.count("ingest", "sources")
        counters.count("ingest", "copies", len(uris) - 1)
        if claims[source_id].stated and split not in claims[source_id].stated:
            counters.count("ingest", "split_overruled")
        yield Source(
            source_id=source_id,
            uri=own[0].identity.uri,
            probe=own[0].identity.probe,
            split=split,
            subtitles=sorted({name for file in own for name in file.subtitles}),
            rttm=next((file.rttm for file in own if file.rttm), None),
            annotations=_distinct(annotation for file in own for annotation in file.candidate.annotations),
        )


def split_claims(candidates: Iterable[Candidate]) -> SplitClaims:
    claims = SplitClaims(set(), set())
    for candidate in candidates:
        rows: list[Listed | Annotation] = [candidate.listed, *candidate.annotations]
        for row in rows:
            if row.split:
                claims.stated.add(row.split)
            if row.person:
                claims.people.add(row.person)
    return claims


def _distinct(annotations: Iterable[Annotation]) -> list[Annotation]:
    by_digest = {digest(annotation): annotation for annotation in annotations}
    return [by_digest[key] for key in sorted(by_digest)]


def _stored_turns(rttm: RttmTurns, identity: Identity, store: Store) -> str:
    seconds = identity.probe.seconds
    if seconds and statistics.median_low(turn.start for turn in rttm.turns) > seconds:
        raise InputError(
            f"line {rttm.line}: most turns of {posixpath.basename(identity.uri)} start after its end at "
            f"{seconds:.1f} s, so they are of another cut or not in seconds"
        )
    return _stored("rttm", rttm.turns, identity.source_id, store)


def _stored(kind: str, value: object, source_id: str, store: Store) -> str:
    name = f"{source_folder(source_id)}/{kind}-{digest(value)}"
    if store.entry(name) is None:
        store.put(name, value)
    return name
