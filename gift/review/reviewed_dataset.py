"""A dataset as it will be once its pending decisions are in the shards. Nothing is written.

Only a build can rewrite the records that a waiting correction touches, so those are left out.
"""

import os
from collections.abc import Iterator, Sequence

from gift.review.corrected import CorrectedDataset
from gift.review.standing import Standing
from gift.schemas.dataset import Dataset
from gift.schemas.types import Record, Rejected, Shard


class ReviewedDataset(Dataset):
    def __init__(self, location: str | os.PathLike[str]) -> None:
        super().__init__(location)
        self.pending = Standing(self).pending
        self.outdated = CorrectedDataset(self).outdated_records()

    def count(self, table: str | None = None, split: str | None = None) -> int:
        if not (self.pending or self.outdated) or table in ("clips", "rejected"):
            return super().count(table, split)
        return sum(1 for _ in self.records(table, split))

    def _candidates(self, shards: Sequence[Shard]) -> Iterator[Record]:
        waiting = dict(self.pending)
        for stored in super()._candidates(shards):
            record = waiting.pop(stored.id, stored)
            if self._is_kept(record):
                yield record
        # Among them are those whose rejection was taken back.
        yield from filter(self._is_kept, waiting.values())

    def _is_kept(self, record: Record) -> bool:
        return not isinstance(record, Rejected) and record.id not in self.outdated
