"""Removes one source from a built dataset and its work folder. It needs neither the videos nor the cache."""

from collections.abc import Callable

import msgspec
from msgspec.structs import replace

from gift.building.batch_files import forget_requests
from gift.building.lease import leased
from gift.building.ownership import check_output
from gift.building.previous import forgotten_sources, save_subjects
from gift.building.rewriting import Change, Row, publish_change, staged_change
from gift.pipelines.plan import work_store
from gift.review.log import read_if_present
from gift.runtime import storage
from gift.runtime.errors import GiftError
from gift.schemas.corrections import CORRECTION_FILE
from gift.schemas.dataset import Dataset
from gift.schemas.ids import choice_form_id, source_of
from gift.schemas.reasons import Reason
from gift.schemas.reviews import FORGOTTEN_FILE, REVIEW_FILE, SUBJECT_FILE
from gift.schemas.types import Clip, Rejected
from gift.source_names import by_path, given_id, only_candidate
from gift.transforms.engine.notices import NOTICES_FILE
from gift.transforms.engine.store import source_folder
from gift.transforms.ingest.identify import Seen, content_id, seen_sources


def forget_source(out: str, name: str, on_published: Callable[[], object]) -> str:
    store = work_store(out)
    Dataset(out)  # Fails before anything is written into a folder that holds no dataset.
    check_output(out)
    with leased(store) as confirm_lease:
        dataset = Dataset(out)
        seen = list(seen_sources(store))
        source_id, uris = _identify(dataset, name, seen)
        _add_to_forgotten(out, source_id)  # First, so that if this is cut short the next build still leaves it out.
        save_subjects(dataset, out)
        manifest = staged_change(dataset, out, _without(dataset, source_id))
        failures = [failure for failure in dataset.failures() if failure.source_uri not in uris]
        files = {"failures.jsonl": msgspec.json.Encoder().encode_lines(failures)}
        if notices := read_if_present(storage.join(out, NOTICES_FILE)).splitlines(keepends=True):
            openings = tuple(b'{"source_uri":%b' % msgspec.json.encode(uri) for uri in uris)
            files[NOTICES_FILE] = b"".join(line for line in notices if not line.startswith(openings))
        for log in (REVIEW_FILE, SUBJECT_FILE, CORRECTION_FILE):
            lines = read_if_present(storage.join(out, log)).splitlines(keepends=True)
            if any(source_id.encode() in line for line in lines):
                files[log] = b"".join(line for line in lines if source_id.encode() not in line)
        confirm_lease()
        publish_change(dataset, out, manifest, files)
        storage.delete_tree(store.uri(source_folder(source_id)))
        storage.delete([store.uri(entry.entry_name) for entry in seen if entry.source_id == source_id])
        forget_requests(out, store, source_id)
        on_published()
    return source_id


def _add_to_forgotten(out: str, source_id: str) -> None:
    if source_id not in forgotten_sources(out):
        uri = storage.join(out, FORGOTTEN_FILE)
        lines = [*read_if_present(uri).splitlines(), source_id.encode()]
        storage.write(uri, b"".join(line + b"\n" for line in lines))


def _identify(dataset: Dataset, name: str, seen: list[Seen]) -> tuple[str, set[str]]:
    """The source's id, and the places where it has been found."""
    rows = dataset.rows(dataset.shards("clips"), ["source_id", "source_uri"])
    in_dataset = {(row["source_id"], row["source_uri"]) for row in rows}
    in_work = {(entry.source_id, entry.uri or "") for entry in seen}
    uri = storage.absolute(name)
    known_ids = {source_id for source_id, _ in in_dataset | in_work} | forgotten_sources(
        storage.absolute(dataset.location)
    )
    by_content = content_id(uri) if storage.stat(uri) else None
    given = given_id(name)
    candidates = by_path(name, in_dataset) or by_path(name, in_work)  # The second has those that a rebuild dropped.
    if by_content and (by_content in dict(in_dataset) or not by_path(name, in_dataset)):
        source_id = by_content  # A file that is not in the dataset yet is kept out too.
    elif given and given in known_ids:
        source_id = given
    elif candidates:
        source_id = only_candidate(name, candidates)
    else:
        raise GiftError(f"{dataset.location} has no source {name}. Give its path, its file name or its source_id.")
    return source_id, {uri, *(place for other, place in in_dataset | in_work if other == source_id)}


def _without(dataset: Dataset, source_id: str) -> Change:
    rows = dataset.rows(dataset.shards() + dataset.shards("rejected"), ["id", "clip_id", "twin_group"])
    twins = [row for row in rows if row["twin_group"]]
    groups = {row["twin_group"] for row in twins if source_of(row["clip_id"]) == source_id}
    choice_forms = {choice_form_id(row["id"]) for row in twins if row["twin_group"] in groups}

    def change(row: Row) -> Row | None:
        if isinstance(row, Clip):
            return None if row.source_id == source_id else row
        clip_ids = [row.clip_id, *(part.clip_id for part in row.composite or ())]
        if source_id in map(source_of, clip_ids):
            return None
        if row.twin_group not in groups:
            return row
        # The source's answer is among its twins' options, so those forms go. The next build pairs anew.
        is_withdrawn_form = isinstance(row, Rejected) and row.reason == Reason.TWIN_WITHDRAWN
        return None if row.id in choice_forms or is_withdrawn_form else replace(row, twin_group=None)

    return change
