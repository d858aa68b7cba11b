"""A dataset as it will be once its pending decisions are in the shards. Nothing is written."""

import os
from collections.abc import Iterator, Sequence

from gift.review.standing import Standing
from gift.schemas.dataset import Dataset
from gift.schemas.types import Record, Rejected, Shard


class ReviewedDataset(Dataset):
    def __init__(self, location: str | os.PathLike[str]) -> None:
        super().__init__(location)
        self.pending = Standing(self).pending

    def count(self, table: str | None = None, split: str | None = None) -> int:
        if not self.pending or table in ("clips", "rejected"):
            return super().count(table, split)
        return sum(1 for _ in self.records(table, split))

    def _candidates(self, shards: Sequence[Shard]) -> Iterator[Record]:
        waiting = dict(self.pending)
        for stored in super()._candidates(shards):
            record = waiting.pop(stored.id, stored)
            if not isinstance(record, Rejected):
                yield record
        # Among them are those whose rejection was taken back.
        yield from (record for record in waiting.values() if not isinstance(record, Rejected))
