"""Reads a built dataset, local or in a bucket, through its manifest."""

import json
import os
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any, BinaryIO

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from gift.runtime import storage
from gift.runtime.errors import GiftError
from gift.schemas.migrations import migrate_rows
from gift.schemas.record_filter import drawn, record_filter, require_known, writer_names
from gift.schemas.tasks import Task
from gift.schemas.types import (
    FORMAT_VERSION,
    KINDS,
    SPLITS,
    TABLE_FOLDERS,
    Clip,
    Evidence,
    Failure,
    Manifest,
    Record,
    Rejected,
    Shard,
)

_FOOTERS_KEPT = 16


class NewerFormat(GiftError):
    """A later release wrote it."""


class Dataset:
    def __init__(self, location: str | os.PathLike[str]) -> None:
        self.location = os.fspath(location).removeprefix("file://")
        self._root = storage.absolute(location)
        self.manifest = self._read_manifest()

    def __repr__(self) -> str:
        counts = ", ".join(f"{self.count(table)} {table}" for table in ("clips", *KINDS))
        return f"<gift.Dataset {self.location}: {counts}>"

    def shards(self, table: str | None = None, split: str | None = None) -> list[Shard]:
        """`table` is `clips`, `rejected` or a kind of record; None is every kind of record."""
        require_known("table", [table], (*KINDS, "clips", "rejected"))
        require_known("split", [split], SPLITS)
        tables = KINDS if table is None else (table,)
        return [shard for shard in self.manifest.files if shard.table in tables and split in (None, shard.split)]

    def count(self, table: str | None = None, split: str | None = None) -> int:
        return sum(shard.rows for shard in self.shards(table, split))

    def records(self, kind: str | None = None, split: str | None = None, **filters: Any) -> Iterator[Record]:
        """Each filter takes a name or several: `kind`, `split`, `task`, `modality`, `verdict`, `writer` and `review`.

        `min_confidence` is of the least sure evidence that a record cites. `limit` draws that many, the same each time.
        """
        wanted = record_filter({"kind": kind, "split": split} | filters, self._names)
        shards = [shard for shard in self.shards() if shard.table in (wanted.kind or KINDS)]
        shards = [shard for shard in shards if shard.split in (wanted.split or SPLITS)]
        evidence_of = lru_cache(1)(self.evidence)  # A clip's records lie together.

        def passing() -> Iterator[Record]:
            return (record for record in self._candidates(shards) if wanted.keeps(record, evidence_of))

        def within(limit: int) -> Iterator[Record]:
            ids = drawn((record.id for record in passing()), limit)
            yield from (record for record in self._candidates(shards) if record.id in ids)

        return passing() if wanted.limit is None else within(wanted.limit)

    def evidence(self, clip_id: str) -> list[Evidence]:
        return msgspec.convert(self.clip_row(clip_id, ["evidence"])["evidence"], list[Evidence])

    def rejected(self) -> Iterator[Rejected]:
        return (msgspec.convert(row, Rejected) for row in self.rows(self.shards("rejected")))

    def clips(self, split: str | None = None) -> Iterator[Clip]:
        return (msgspec.convert(row, Clip) for row in self.rows(self.shards("clips", split)))

    def clip(self, clip_id: str) -> Clip:
        return msgspec.convert(self.clip_row(clip_id), Clip)

    def clip_row(self, clip_id: str, columns: Sequence[str] | None = None) -> dict[str, Any]:
        if clip_id not in self._clip_places:
            raise GiftError(f"{self.location} has no clip {clip_id}.")
        path, group, row = self._clip_places[clip_id]
        with self.open(path) as file:
            parquet = _parquet(file, _footer(storage.join(self._root, path)))
            stored = parquet.read_row_group(group, columns, use_threads=False).slice(row, 1)
        return migrate_rows(stored, "clips", columns).to_pylist()[0]

    def clip_ids(self, source_id: str) -> list[str]:
        """In time order."""
        return sorted(clip_id for clip_id in self._clip_places if clip_id.startswith(f"{source_id}-"))

    def failures(self) -> Iterator[Failure]:
        with self.open("failures.jsonl") as file:
            lines = file.read().splitlines()
        return (msgspec.json.decode(line, type=Failure) for line in lines if line.strip())

    def rows(self, shards: Sequence[Shard], columns: Sequence[str] | None = None) -> Iterator[dict[str, Any]]:
        return (row for group in self.row_groups(shards, columns) for row in group.to_pylist())

    def row_groups(self, shards: Sequence[Shard], columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        """One is in memory at a time."""
        for shard in shards:
            with self.open(shard.path) as file:
                try:
                    parquet = _parquet(file)
                    for group in range(parquet.num_row_groups):
                        stored = parquet.read_row_group(group, columns, use_threads=False)
                        yield migrate_rows(stored, shard.table, columns)
                except (pa.ArrowInvalid, OSError) as error:
                    raise GiftError(f"{self.location}/{shard.path} is damaged: {error}") from error

    def table(self, shard: Shard) -> pa.Table:
        """A whole shard, in the present format."""
        with self.open(shard.path) as file:
            return migrate_rows(_parquet(file).read(use_threads=False), shard.table)

    def open(self, path: str) -> BinaryIO:
        try:
            return storage.open_file(storage.join(self._root, path))
        except (FileNotFoundError, NotADirectoryError) as error:
            advice = "Is it a finished dataset? `gift build` makes or repairs one."
            raise GiftError(f"{self.location} has no {path}. {advice}") from error
        except OSError as error:
            raise GiftError(f"Cannot read {self.location}/{path}: {error}") from error

    def parquet_paths(self) -> list[str]:
        """Every Parquet file in the dataset's tables, whether the manifest lists it or not."""
        found = (file.path for folder in TABLE_FOLDERS for file in storage.walk(storage.join(self._root, folder)))
        return [path.removeprefix(f"{self._root}/") for path in found if path.endswith(".parquet")]

    def _candidates(self, shards: Sequence[Shard]) -> Iterator[Record]:
        return (msgspec.convert(row, Record) for row in self.rows(shards))

    def _names(self, what: str) -> set[str]:
        """The tasks or the writers that a filter may name. Users have their own of both."""
        if what == "task":
            return {*Task, *(row["task"] for row in self.rows(self.shards(), ["task"]))}
        writers = {row["provenance"]["writer"] for row in self.rows(self.shards(), ["provenance"])}
        return {name for writer in writers for name in writer_names(writer)}

    @cached_property
    def _clip_places(self) -> dict[str, tuple[str, int, int]]:
        places = {}
        for shard in self.shards("clips"):
            with self.open(shard.path) as file:
                parquet = _parquet(file)
                for group in range(parquet.num_row_groups):
                    ids = parquet.read_row_group(group, ["clip_id"], use_threads=False).column(0).to_pylist()
                    places.update({clip_id: (shard.path, group, row) for row, clip_id in enumerate(ids)})
        return places

    def _read_manifest(self) -> Manifest:
        with self.open("manifest.json") as file:
            data = file.read()
        try:
            if (version := json.loads(data)["format_version"]) > FORMAT_VERSION:
                raise NewerFormat(
                    f"{self.location} is in format {version}; this gift reads {FORMAT_VERSION}. Upgrade gift."
                )
            manifest = msgspec.json.decode(data, type=Manifest)
        except (ValueError, LookupError, TypeError, msgspec.MsgspecError) as error:
            raise GiftError(f"{self.location}/manifest.json is not a gift manifest: {error}") from error
        if outside := [s.path for s in manifest.files if s.path.startswith("/") or ".." in s.path.split("/")]:
            raise GiftError(f"{self.location}/manifest.json lists {outside[0]}, which is outside the dataset.")
        return manifest


@lru_cache(_FOOTERS_KEPT)
def _footer(uri: str) -> pq.FileMetaData:
    """It takes longer to read than a row does. A shard's name holds its checksum, so it cannot go stale."""
    with storage.open_file(uri) as file:
        return _parquet(file).metadata


def _parquet(file: BinaryIO, footer: pq.FileMetaData | None = None) -> pq.ParquetFile:
    """Read it without threads too: one of Arrow's that lets go of a Python file as Python exits aborts the process."""
    return pq.ParquetFile(file, metadata=footer, pre_buffer=False)
