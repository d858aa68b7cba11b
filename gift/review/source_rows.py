"""One source's records as a finished dataset has them."""

import functools
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from gift.schemas.dataset import Dataset
from gift.schemas.ids import SOURCE_ID_LENGTH, choice_form_id, source_of
from gift.schemas.reviews import Subject
from gift.schemas.types import Evidence, Record, Rejected
from gift.transforms.decisions.applying import as_generated
from gift.transforms.decisions.likeness import subject_of
from gift.transforms.decisions.placing import with_lookalikes


class SourceRows:
    def __init__(self, dataset: Dataset, rows: Iterable[Record]) -> None:
        self.rows = {row.id: row for row in rows}
        self._open_ids = {choice_form_id(name): name for name in self.rows}
        self.open_forms = {name: as_generated(row) for name, row in self.rows.items() if name not in self._open_ids}
        self._dataset = dataset
        self._evidence = functools.cache(self._read_evidence)

    def subjects(self, task: str | None = None) -> dict[str, Subject]:
        records = [record for record in self.open_forms.values() if task in (None, record.task)]
        return {record.id: subject_of(record, self._evidence(record.clip_id)) for record in records}

    def subject(self, row_id: str) -> Subject:
        """What a decision on this row must keep, to find the row's successor."""
        open_id = self._open_ids.get(row_id, row_id)
        subject = with_lookalikes(open_id, self.subjects(self.rows[row_id].task))
        return (
            subject if open_id == row_id else msgspec.structs.replace(subject, twin_options=self.rows[row_id].options)
        )

    def _read_evidence(self, clip_id: str) -> dict[str, Evidence]:
        return {item.id: item for item in self._dataset.evidence(clip_id)}


def read_sources(dataset: Dataset, source_ids: Collection[str]) -> dict[str, SourceRows]:
    def is_wanted(table: pa.Table) -> pa.Array:
        sources = pc.utf8_slice_codeunits(table["clip_id"], 0, SOURCE_ID_LENGTH)
        return pc.is_in(sources, pa.array(source_ids, pa.string()))

    by_source = defaultdict(list)
    for row in _read_records(dataset, is_wanted) if source_ids else ():
        by_source[source_of(row.clip_id)].append(row)
    return {source_id: SourceRows(dataset, rows) for source_id, rows in by_source.items()}


def read_twins(dataset: Dataset, groups: Collection[str]) -> Iterator[Record]:
    names = pa.array(list(groups), pa.string())
    return _read_records(dataset, lambda table: pc.is_in(table["twin_group"], names)) if groups else iter(())


def _read_records(dataset: Dataset, is_wanted: Callable[[pa.Table], pa.Array]) -> Iterator[Record]:
    """Kept and rejected ones, a shard at a time."""
    for shard in dataset.shards() + dataset.shards("rejected"):
        table = dataset.table(shard)
        kind = Rejected if shard.table == "rejected" else Record
        yield from (msgspec.convert(row, kind) for row in table.filter(is_wanted(table)).to_pylist())
