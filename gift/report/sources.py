"""What each source gave, or why it gave nothing."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import pyarrow.compute as pc
from msgspec import Struct

from gift.report.dropped import in_plain_words
from gift.schemas.dataset import Dataset
from gift.schemas.ids import SOURCE_ID_LENGTH
from gift.schemas.types import Shard

_NOTHING_TO_ASK = "no question could be asked: it needs a face, speech, a sound or a question of yours"


class SourceRow(Struct):
    """`people` is None where they were not linked."""

    uri: str
    split: str
    people: int | None = None
    minutes: float = 0.0
    records: int = 0
    dropped: int = 0
    why_none: str = ""


def source_rows(dataset: Dataset) -> list[SourceRow]:
    """Those without records first."""
    rows: dict[str, SourceRow] = {}
    people: defaultdict[str, set[str]] = defaultdict(set)
    columns = ["source_id", "source_uri", "split", "start", "end", "is_cut", "people"]
    for clip in dataset.rows(dataset.shards("clips"), columns):
        row = rows.setdefault(clip["source_id"], SourceRow(clip["source_uri"], clip["split"]))
        if clip["is_cut"] is not False:  # The others lie over these.
            row.minutes += (clip["end"] - clip["start"]) / 60
        if clip["people"] is not None:
            people[clip["source_id"]].update(person["id"] for person in clip["people"])
            row.people = len(people[clip["source_id"]])
    kept, reasons = _counted(dataset, dataset.shards(), "kind"), _counted(dataset, dataset.shards("rejected"), "reason")
    for source_id, row in rows.items():
        row.records, row.dropped = kept[source_id].total(), reasons[source_id].total()
        if not row.records and row.dropped:
            row.why_none = f"all were dropped, most as {in_plain_words(reasons[source_id].most_common(1)[0][0])}"
        elif not row.records:
            row.why_none = _NOTHING_TO_ASK
    return sorted(rows.values(), key=lambda row: (bool(row.records), row.uri))


def _counted(dataset: Dataset, shards: Sequence[Shard], column: str) -> defaultdict[str, Counter[str]]:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for group in dataset.row_groups(shards, ["clip_id", column]):
        group = group.append_column("source", pc.utf8_slice_codeunits(group["clip_id"], 0, SOURCE_ID_LENGTH))
        for row in group.group_by(["source", column], use_threads=False).aggregate([([], "count_all")]).to_pylist():
            counts[row["source"]][row[column]] += row["count_all"]
    return counts
