"""Which records an export holds, and why it leaves out the others."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from gift.schemas.dataset import Dataset
from gift.schemas.record_filter import drawn
from gift.schemas.types import SPLITS, Record


class Selection(NamedTuple):
    ids: set[str]
    splits: list[str]
    left_out: dict[str, int]


def select(dataset: Dataset, filters: Mapping[str, Any], inputs: Collection[str], *, twins_only: bool) -> Selection:
    """The limit comes last, so that it is the number of records written."""
    dataset.records(**filters)  # It refuses a wrong limit.
    left_out = Counter({"do not pass the filters": dataset.count()})
    splits = {}
    for record in dataset.records(**{**filters, "limit": None}):
        left_out["do not pass the filters"] -= 1
        if reason := _unfit(record, inputs, twins_only=twins_only):
            left_out[reason] += 1
        else:
            splits[record.id] = record.split
    ids = set(splits) if filters.get("limit") is None else drawn(splits, filters["limit"])
    left_out["are over the limit"] = len(splits) - len(ids)
    present = {splits[name] for name in ids}
    return Selection(ids, [split for split in SPLITS if split in present], dict(+left_out))


def _unfit(record: Record, inputs: Collection[str], *, twins_only: bool) -> str | None:
    if twins_only and not (record.twin_group and record.options):
        return "are not a twin's multiple-choice form"
    lacking = [name for name in record.modalities if name not in (*inputs, "text")]
    return f"need {lacking[0]}, which the model does not take in" if lacking else None
