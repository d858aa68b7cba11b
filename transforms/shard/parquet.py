"""Writes rows as Parquet files, named for their content, into the work store's staging folder."""

import contextlib
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from gift.runtime import storage
from gift.runtime.errors import GiftError
from gift.runtime.hashing import checksum
from gift.schemas.types import Clip, Record, Rejected, Shard, Split
from gift.schemas.validation import first_fault
from gift.transforms.engine.store import Store
from gift.transforms.shard.tally import Tally, tally_of

_GROUP_BYTES, _GROUP_ROWS = 4 << 20, 1000


def staged_name(path: str) -> str:
    return f"staged/{path}"


def stage_rows(stem: str, split: Split, rows: Iterable[Clip | Record], store: Store) -> tuple[list[Shard], Tally]:
    """One file for each table that the rows belong to."""
    shards = []
    tables: dict[str, _Table] = {}
    with tempfile.TemporaryDirectory(prefix="gift-") as scratch:
        with contextlib.ExitStack() as stack:

            def written(row: Clip | Record) -> Clip | Record:
                name = _table_of(row)
                if name not in tables:
                    tables[name] = stack.enter_context(contextlib.closing(_Table(name, Path(scratch) / name)))
                tables[name].add(row)
                return row

            tally = tally_of(map(written, rows))
        for name, table in sorted(tables.items()):
            with table.path.open("rb") as file:
                sha256 = checksum(file)
            folder = name if name in ("clips", "rejected") else f"records/{name}"
            path = f"{folder}/{stem}-{sha256[:10]}.parquet"
            storage.upload(table.path, store.uri(staged_name(path)))
            shards.append(Shard(path, name, split, table.rows, table.path.stat().st_size, sha256))
    return shards, tally


def _table_of(row: Clip | Record) -> str:
    if isinstance(row, Clip):
        return "clips"
    return "rejected" if isinstance(row, Rejected) else row.kind


class _Table:
    def __init__(self, name: str, path: Path) -> None:
        import pyarrow.parquet as pq

        from gift.schemas.arrow import arrow_schema

        self._name, self.path, self.rows = name, path, 0
        self._pending: list[Any] = []
        self._pending_bytes = 0
        self._writer = pq.ParquetWriter(path, arrow_schema(name), compression="zstd")

    def add(self, row: Clip | Record) -> None:
        # Verifying checked each record; these are the rows that have changed since, or were never records.
        is_new = isinstance(row, Clip) or (self._name != "rejected" and (row.review or row.twin_group or row.composite))
        if is_new and (fault := first_fault("clip" if isinstance(row, Clip) else "record", row)):
            raise GiftError(f"A row of {self._name} for clip {row.clip_id} breaks its schema at {fault}")
        self._pending.append(msgspec.to_builtins(row, builtin_types=[bytes]))
        self.rows += 1
        if isinstance(row, Clip):
            self._pending_bytes += sum(len(part or b"") for part in (*row.frames, row.audio, row.preview))
            self._pending_bytes += sum(32 * len(vector) for vector in row.embeddings)
        if self._pending_bytes >= _GROUP_BYTES or len(self._pending) >= _GROUP_ROWS:
            self._flush()

    def close(self) -> None:
        self._flush()
        self._writer.close()

    def _flush(self) -> None:
        import pyarrow as pa

        if self._pending:
            self._writer.write_table(pa.Table.from_pylist(self._pending, self._writer.schema))
        self._pending, self._pending_bytes = [], 0
