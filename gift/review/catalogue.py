"""A dataset's records in one Arrow table, for filtering and searching within a keystroke."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gift.review.findings import reviewable, sample_order
from gift.review.source_rows import SourceRows
from gift.runtime.errors import GiftError
from gift.schemas.dataset import Dataset
from gift.schemas.ids import source_of, span_of
from gift.schemas.reviews import Decision, Subject
from gift.schemas.types import Record
from gift.transforms.decisions.applying import as_generated

PAGE = 50
_NEIGHBOURING_SECONDS = 1.0
_LISTED = ["id", "kind", "task", "split", "instruction", "options"]


class Marks(NamedTuple):
    """One reviewer's decisions, and the records that are in the other states that a list can be filtered by."""

    decisions: Mapping[str, Decision]
    disputed: Collection[str] = ()
    changed: Collection[str] = ()

    def having(self, status: str) -> Collection[str]:
        """For `open`, those that are not."""
        if status == "disputed":
            return self.disputed
        if status == "changed":
            return set(self.changed) - set(self.decisions)
        return [name for name, decision in self.decisions.items() if status in ("open", decision.verdict)]

    def edits(self) -> dict[str, str]:
        edited = {name: own for name, own in self.decisions.items() if own.instruction or own.response}
        return {name: f"{own.instruction or ''} {own.response or ''}".lower() for name, own in edited.items()}


class Catalogue:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        if not dataset.count() + dataset.count("rejected") or not len(table := reviewable(dataset)):
            raise GiftError(f"{dataset.location} has no records to review.")
        self._table = table
        clips = dataset.rows(dataset.shards("clips"), ["clip_id", "source_uri"])
        self.file_names = {row["clip_id"]: row["source_uri"].rpartition("/")[2] for row in clips}
        clip_ids = table["clip_id"].to_pylist()
        self._names = pa.array([self.file_names[clip_id] for clip_id in clip_ids])
        self._rows_of_clip = defaultdict(list)
        for at, clip_id in enumerate(clip_ids):
            self._rows_of_clip[clip_id].append(at)
        parts = [table[column] for column in ("id", "instruction", "response")]
        self._text = pc.utf8_lower(pc.binary_join_element_wise(*parts, self._names, "\n"))
        self._rows = {record_id: at for at, record_id in enumerate(table["id"].to_pylist())}
        self.sample = sample_order(table)
        self._shuffled = np.array([self._rows[record_id] for record_id in self.sample])
        self.facets = {column: sorted(pc.unique(table[column]).to_pylist()) for column in ("kind", "task", "split")}

    def record(self, record_id: str) -> Record:
        """As it was generated, whatever a person has since made of it."""
        return as_generated(msgspec.convert(self._table.slice(self._rows[record_id], 1).to_pylist()[0], Record))

    def of_clips(self, clip_ids: Iterable[str]) -> list[Record]:
        rows = pa.array([at for clip_id in clip_ids for at in self._rows_of_clip.get(clip_id, ())], pa.int64())
        return msgspec.convert(self._table.take(rows).to_pylist(), list[Record])

    def subject(self, record: Record) -> Subject:
        """Only a record of the same moment can be taken for it."""
        span, of_source = span_of(record.clip_id), self._dataset.clip_ids(source_of(record.clip_id))
        near = [clip_id for clip_id in of_source if span_of(clip_id).overlap(span) > -_NEIGHBOURING_SECONDS]
        return SourceRows(self._dataset, self.of_clips(near)).subject(record.id)

    def page(self, query: Mapping[str, str], marks: Marks) -> dict[str, Any]:
        """The page at `offset`, or the one that holds the record `at` once `step` has been taken from it."""
        # A sample is drawn from everything, as a filtered one would say nothing of the whole.
        rows = self._shuffled if query.get("sample") else self._matching(query, marks)
        rows, position = self._located(rows, query, marks)
        start = position if "offset" in query else position // PAGE * PAGE
        listed = []
        for at in rows[start : start + PAGE].tolist():
            row = {column: self._table[column][at].as_py() for column in _LISTED}
            decision = marks.decisions.get(row["id"])
            verdict = decision.verdict if decision else "changed" if row["id"] in marks.changed else None
            listed.append(row | {"name": self._names[at].as_py(), "verdict": verdict})
        return {"total": len(rows), "offset": start, "position": position, "size": PAGE, "records": listed}

    def _located(self, rows: np.ndarray, query: Mapping[str, str], marks: Marks) -> tuple[np.ndarray, int]:
        """A record that no longer matches, as one just decided may not, keeps its place while it is the one shown."""
        if "offset" in query:
            return rows, max(0, int(query["offset"] or 0))
        row, step = self._rows.get(query.get("at", "")), int(query.get("step") or 0)
        if query.get("sample"):
            found = np.flatnonzero(rows == row)
            if len(found) and not query.get("undecided"):
                return rows, int(np.clip(found[0] + step, 0, len(rows) - 1))
            undecided = (at for at, name in enumerate(self.sample) if name not in marks.decisions)
            return rows, next(undecided, int(found[0]) if len(found) else 0)
        if row is None:
            return rows, 0
        beyond = rows[rows > row] if step > 0 else rows[rows < row][::-1]
        shown = beyond[0] if step and len(beyond) else row
        rows = np.union1d(rows, [shown])
        return rows, int(np.searchsorted(rows, shown))

    def _matching(self, query: Mapping[str, str], marks: Marks) -> np.ndarray:
        mask = np.ones(len(self._table), bool)
        for column in self.facets:
            if query.get(column):
                mask &= pc.equal(self._table[column], query[column]).to_numpy()
        if status := query.get("status"):
            marked = np.zeros(len(mask), bool)
            marked[[self._rows[name] for name in marks.having(status) if name in self._rows]] = True
            mask &= ~marked if status == "open" else marked
        edits = {self._rows[name]: text for name, text in marks.edits().items() if name in self._rows}
        for word in set(query.get("search", "").lower().split()):
            found = pc.match_substring_regex(self._text, re.escape(word)).to_numpy()  # Quicker than the plain search.
            found[[at for at, text in edits.items() if word in text]] = True
            mask &= found
        return np.flatnonzero(mask)
