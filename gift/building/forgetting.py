"""Removes one source from a built dataset. It works on the shards, so it needs neither the videos nor the cache."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

import msgspec
from msgspec.structs import replace

from gift.building.lease import leased
from gift.building.run import forgotten_sources
from gift.pipelines.plan import work_store
from gift.runtime import storage
from gift.runtime.errors import GiftError, UsageError
from gift.schemas.dataset import Dataset
from gift.schemas.ids import dataset_checksum
from gift.schemas.reviews import FORGOTTEN_FILE, REVIEW_FILE, parse_log
from gift.schemas.types import Clip, Record, Rejected, Shard
from gift.transforms.engine.store import source_folder
from gift.transforms.ingest.identify import content_id
from gift.transforms.shard.card import dataset_card
from gift.transforms.shard.parquet import stage_rows
from gift.transforms.shard.publish import publish
from gift.transforms.shard.tally import add_tallies, tally_row

_MEDIA: dict[str, object] = {"frames": [], "embeddings": [], "audio": None, "preview": None}


def forget_source(out: str, name: str, on_published: Callable[[], object]) -> str:
    store, encode = work_store(out), msgspec.json.Encoder().encode_lines
    Dataset(out)  # Fails before anything is written into a folder that holds no dataset.
    with leased(store) as confirm:
        dataset = Dataset(out)
        source_id, uris = _identify(dataset, name, forgotten_sources(out))
        # First, so that if this is cut short the next build still leaves the source out.
        listed = "".join(f"{other}\n" for other in sorted(forgotten_sources(out) | {source_id}))
        storage.write(storage.join(out, FORGOTTEN_FILE), listed.encode())
        shards, counts = _without(dataset, source_id, out)
        checksum = dataset_checksum(shards)
        manifest = replace(dataset.manifest, files=shards, counts=counts, checksum=checksum)
        files = {"README.md": dataset_card(manifest).encode()}
        files["failures.jsonl"] = encode([failure for failure in dataset.failures() if failure.source_uri not in uris])
        if storage.exists(reviews := storage.join(out, REVIEW_FILE)):
            files[REVIEW_FILE] = encode([d for d in parse_log(storage.read(reviews)) if d.source_id != source_id])
        confirm()
        publish(out, store, manifest, files, [])
        storage.delete_tree(store.uri(source_folder(source_id)))
        on_published()
    return source_id


def _identify(dataset: Dataset, name: str, forgotten: frozenset[str]) -> tuple[str, set[str]]:
    rows = dataset.rows(dataset.shards("clips"), ["source_id", "source_uri"])
    uri = storage.absolute(name)
    by_content = content_id(uri) if storage.stat(uri) else None
    given_id = match[1] if (match := re.fullmatch(r"([0-9a-f]{20})(-\d+-\d+)?", name)) else None
    named = {
        row["source_id"]: row["source_uri"]
        for row in rows
        if row["source_id"] in (by_content, given_id)
        or row["source_uri"] == uri
        or row["source_uri"].endswith(f"/{name}")
    }
    if by_content and (by_content in named or not named):  # A file that is not in the dataset yet is kept out too.
        return by_content, {uri, named.get(by_content, uri)}
    if len(named) > 1:
        raise UsageError(f"{name} could be {' or '.join(sorted(named.values())[:3])}. Give more of its path.")
    if not named and given_id not in forgotten:
        raise GiftError(f"{dataset.location} has no source {name}. Give its path, its file name or its source_id.")
    return next(iter(named), given_id or ""), set(named.values())


def _without(dataset: Dataset, source_id: str, out: str) -> tuple[list[Shard], dict[str, dict[str, float]]]:
    records = dataset.shards() + dataset.shards("rejected")
    groups = {
        row["twin_group"]
        for row in dataset.rows(records, ["clip_id", "twin_group"])
        if row["clip_id"].startswith(source_id)
    }

    def remaining(shard: Shard, *, with_media: bool) -> Iterator[Clip | Record | None]:
        """Each row, changed if need be; None for one that goes."""
        if shard.table == "clips":
            columns = None if with_media else [name for name in Clip.__struct_fields__ if name not in _MEDIA]
            clips = (msgspec.convert(_MEDIA | row, Clip) for row in dataset.rows([shard], columns))
            yield from (None if clip.source_id == source_id else clip for clip in clips)
            return
        for row in dataset.rows([shard]):
            record = msgspec.convert(row, Rejected if shard.table == "rejected" else Record)
            names = [record.clip_id, *(part.clip_id for part in record.composite or ())]
            lost_twin = record.twin_group is not None and record.twin_group in groups
            # A twin's answer is among the options, so the multiple-choice forms go. The next build pairs anew.
            if any(name.startswith(source_id) for name in names) or (lost_twin and record.options):
                yield None
            else:
                yield replace(record, twin_group=None) if lost_twin else record

    shards, counts = [], defaultdict(Counter)  # type: ignore[var-annotated]
    for shard in dataset.manifest.files:
        touched = False
        for row in remaining(shard, with_media=False):
            touched |= row is None
            if row:
                tally_row(row, counts)
        if touched:
            rows = ((shard.table, row) for row in remaining(shard, with_media=True) if row)
            stem = shard.path.rpartition("/")[2].rpartition("-")[0]
            shards += stage_rows(stem, shard.split, rows, work_store(out))[0]
        else:
            shards.append(shard)
    return sorted(shards, key=lambda shard: shard.path), add_tallies(
        [{name: dict(own) for name, own in counts.items()}]
    )
