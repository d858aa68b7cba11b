"""A dataset's records in one Arrow table, for filtering and searching within a keystroke."""

import functools
from collections.abc import Mapping
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gift.review.source_rows import SourceRows
from gift.runtime.errors import GiftError
from gift.runtime.hashing import fraction
from gift.schemas.dataset import Dataset
from gift.schemas.reasons import Reason
from gift.schemas.reviews import Decision
from gift.schemas.types import Record

PAGE = 50
_SOURCES_KEPT = 8
_LISTED = ["id", "kind", "task", "split", "instruction"]


class Catalogue:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self.source = functools.lru_cache(_SOURCES_KEPT)(self._source)
        tables = []
        for shard in dataset.shards() + dataset.shards("rejected"):
            table = dataset.table(shard)
            if shard.table == "rejected":  # What a person rejected stays in view, so that they can take it back.
                table = table.filter(pc.equal(table["reason"], Reason.REVIEW.value)).drop_columns(["reason", "detail"])
            tables.append(table)
        if not sum(map(len, tables)):
            raise GiftError(f"{dataset.location} has no records to review.")
        self._table = pa.concat_tables(tables).combine_chunks()
        names = {
            row["clip_id"]: row["source_uri"]
            for row in dataset.rows(dataset.shards("clips"), ["clip_id", "source_uri"])
        }
        self._names = pa.array([names[clip_id].rpartition("/")[2] for clip_id in self._table["clip_id"].to_pylist()])
        parts = [self._table[column] for column in ("id", "instruction", "response")]
        self._text = pc.utf8_lower(pc.binary_join_element_wise(*parts, self._names, "\n"))
        self._rows = {record_id: at for at, record_id in enumerate(self._table["id"].to_pylist())}
        self._shuffled = np.argsort([fraction("review", record_id) for record_id in self._rows])
        self.facets = {
            column: sorted(pc.unique(self._table[column]).to_pylist()) for column in ("kind", "task", "split")
        }

    def record(self, record_id: str) -> dict[str, Any]:
        """As it was generated, whatever a person has since made of it."""
        row = self._table.slice(self._rows[record_id], 1).to_pylist()[0]
        if row["review"] and row["review"]["verdict"] == "edited":
            row |= {
                "instruction": row["review"]["original_instruction"],
                "response": row["review"]["original_response"],
            }
        return row

    def _source(self, source_id: str) -> SourceRows:
        rows = self._table.filter(pc.starts_with(self._table["clip_id"], source_id)).to_pylist()
        return SourceRows(self._dataset, msgspec.convert(rows, list[Record]))

    def page(self, query: Mapping[str, str], decisions: Mapping[str, Decision]) -> dict[str, Any]:
        # A sample is drawn from everything, as a filtered one would say nothing of the whole.
        rows = self._shuffled if query.get("sample") else np.flatnonzero(self._matching(query, decisions))
        start = max(0, int(query.get("offset") or 0))
        listed = []
        for at in rows[start : start + PAGE].tolist():
            row = {column: self._table[column][at].as_py() for column in _LISTED}
            decision = decisions.get(row["id"])
            listed.append(row | {"name": self._names[at].as_py(), "verdict": decision.verdict if decision else None})
        return {"total": len(rows), "offset": start, "size": PAGE, "records": listed}

    def _matching(self, query: Mapping[str, str], decisions: Mapping[str, Decision]) -> np.ndarray:
        mask = np.ones(len(self._table), bool)
        for column in self.facets:
            if query.get(column):
                mask &= pc.equal(self._table[column], query[column]).to_numpy()
        if search := query.get("search", "").strip().lower():
            mask &= pc.match_substring(self._text, search).to_numpy()
        if status := query.get("status"):
            marked = np.zeros(len(mask), bool)
            ids = (name for name, decision in decisions.items() if status in ("open", decision.verdict))
            marked[[self._rows[name] for name in ids if name in self._rows]] = True
            mask &= ~marked if status == "open" else marked
        return mask
