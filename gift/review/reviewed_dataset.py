"""A dataset as it will be once its pending decisions are in the shards. Nothing is written."""

import os
from collections.abc import Iterator

from gift.review.standing import Standing
from gift.schemas.dataset import Dataset
from gift.schemas.types import Record, Rejected


class ReviewedDataset(Dataset):
    def __init__(self, location: str | os.PathLike[str]) -> None:
        super().__init__(location)
        self.pending = Standing(self).pending

    def records(self, kind: str | None = None, split: str | None = None) -> Iterator[Record]:
        waiting = dict(self.pending)
        for stored in super().records(kind, split):
            record = waiting.pop(stored.id, stored)
            if not isinstance(record, Rejected):
                yield record
        for record in waiting.values():  # Among them are those whose rejection was taken back.
            if not isinstance(record, Rejected) and kind in (None, record.kind) and split in (None, record.split):
                yield record

    def count(self, table: str | None = None, split: str | None = None) -> int:
        if not self.pending or table in ("clips", "rejected"):
            return super().count(table, split)
        return sum(1 for _ in self.records(table, split))
