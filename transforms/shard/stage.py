"""The shard stage: writes Parquet files to the work store, named for their content, ready to be published."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import apache_beam as beam
from msgspec import Struct

from gift.runtime import storage
from gift.runtime.hashing import checksum, digest, fraction
from gift.schemas.types import Record, Shard
from gift.transforms.decisions.stage import PlaceDecisions, decided_in
from gift.transforms.elements import Verified
from gift.transforms.engine import counters
from gift.transforms.engine.backends import library_version
from gift.transforms.engine.code_fingerprint import code_fingerprint
from gift.transforms.engine.shuffle import Shuffler
from gift.transforms.engine.store import Store
from gift.transforms.select.stage import Selected
from gift.transforms.settings import ShardSettings
from gift.transforms.shard.clip_rows import CLIP_PARTS, clip_row
from gift.transforms.shard.outcome import Outcome, engines_of
from gift.transforms.shard.parquet import stage_rows, staged_name
from gift.transforms.shard.record_rows import record_rows
from gift.transforms.shard.tally import Tally

_RECORD_BYTES_A_CLIP = 4_000
_MOST_CLIPS = 5_000  # A shard's references are sorted in memory.


class _Batch(Struct, frozen=True):
    """The files that one group of clips became."""

    shards: list[Shard]
    tally: Tally


@dataclass(eq=False)
class WriteShards(beam.PTransform):
    """Selected in, Outcome out."""

    out: str
    settings: ShardSettings
    store: Store
    shuffler: Shuffler

    def __post_init__(self) -> None:
        super().__init__("shard")

    def expand(self, selected: beam.PCollection) -> beam.PCollection:
        weighed = selected | beam.FlatMap(_weigh, self.settings).with_outputs("weights", main="selected")
        totals = beam.pvalue.AsDict(weighed.weights | beam.CombinePerKey(sum))
        keyed = self.shuffler.spread("weighed", weighed.selected) | beam.FlatMap(_assign, totals)
        return self.shuffler.group("by shard", keyed) | beam.Map(write_batch, self.out, self.store)


def _weigh(selected: Selected, settings: ShardSettings) -> Iterator[Any]:
    """Each clip's share of a shard, in billionths, so that the sum is the same in any order."""
    ref = selected.ref
    sizes = {"clips": sum(ref.results[part].size for part in CLIP_PARTS), "records": _RECORD_BYTES_A_CLIP}
    for family, size in sizes.items():
        share = max(size / (settings.megabytes * 2**20), 1 / _MOST_CLIPS)
        yield beam.pvalue.TaggedOutput("weights", (f"{family} {ref.split}", round(share * 1e9)))
    yield selected


def _assign(selected: Selected, totals: Mapping[str, int]) -> Iterator[tuple[str, Selected]]:
    ref = selected.ref
    for family in ("clips", "records"):
        count = math.ceil(totals[f"{family} {ref.split}"] / 1e9)
        yield f"{family} {ref.split} {int(fraction('shard', ref.clip_id) * count):05d}", selected


def write_batch(group: tuple[str, Iterable[Selected]], out: str, store: Store) -> Outcome:
    family, _, number = group[0].split()
    members = sorted(group[1], key=lambda member: member.ref.clip_id)
    refs = [member.ref for member in members]
    inputs = [_clip_inputs(member) if family == "clips" else _record_inputs(member) for member in members]
    key = digest(code_fingerprint(__name__), library_version("pyarrow"), group[0], inputs)
    batch = store.find(f"batches/{key}", _Batch)
    if batch and all(_is_in_place(shard, out, store) for shard in batch.shards):
        counters.cache_hit("shard")
    else:
        split = refs[0].split
        rows = (clip_row(ref, store) for ref in refs) if family == "clips" else _records(members, store)
        with counters.working("shard"):
            batch = _Batch(*stage_rows(f"{split}-{number}", split, rows, store))
        store.put(f"batches/{key}", batch)
    for reason, records in batch.tally.get("rejected", {}).items():
        counters.count("verify", f"rejected: {reason}", records)
    return Outcome(batch.shards, batch.tally, [key], engines_of(refs), {ref.source_id: ref.uri for ref in refs})


def _clip_inputs(selected: Selected) -> object:
    ref = selected.ref
    return ref.clip_id, ref.uri, ref.is_cut, [ref.results[part].checksum for part in CLIP_PARTS]


def _record_inputs(selected: Selected) -> object:
    results = selected.ref.results
    return [results[name].checksum for name in ("verify", PlaceDecisions.name) if name in results], selected.choices


def _records(members: Iterable[Selected], store: Store) -> Iterator[Record]:
    for ref, choices in members:
        yield from record_rows(store.get(ref.results["verify"].name, Verified), choices, decided_in(ref, store))


def _is_in_place(shard: Shard, out: str, store: Store) -> bool:
    """Local files are checked in full, so that building again repairs a damaged one."""
    for uri in (store.uri(staged_name(shard.path)), storage.join(out, shard.path)):
        if (file := storage.stat(uri)) and file.size_in_bytes == shard.bytes:
            return not storage.is_local(uri) or storage.with_stream(uri, checksum) == shard.sha256
    return False
