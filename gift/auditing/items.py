"""Questions to audit, from a dataset or from a question file."""

import itertools
from collections.abc import Iterator

from msgspec import Struct

from gift.runtime.hashing import fraction
from gift.schemas.dataset import Dataset
from gift.schemas.ids import source_of
from gift.transforms.elements import Annotation
from gift.transforms.engine.notices import Notice, say
from gift.transforms.ingest.importers import annotation_file, read_annotations


class Item(Struct, frozen=True, omit_defaults=True):
    """`group` is what must not straddle a predictor's fitting and testing: the twins, or else the video."""

    video: str
    question: str
    answer: str | None
    options: list[str] | None
    answer_index: int | None
    split: str | None
    start: float | None = None
    end: float | None = None
    id: str | None = None
    task: str = "questions"
    label: str | None = None
    group: str | None = None


def dataset_items(dataset: Dataset, limit: int) -> list[Item]:
    """All the records, or about `limit` of them drawn by group."""
    share = limit / max(1, dataset.count())
    columns = [
        "id",
        "kind",
        "task",
        "split",
        "clip_id",
        "instruction",
        "response",
        "label",
        "options",
        "answer_index",
        "twin_group",
    ]
    # Clips fall into shards by hash, so in a large dataset the first shards of each table are a fair sample too.
    shards = []
    for _, table in itertools.groupby(dataset.shards(), lambda shard: (shard.table, shard.split)):
        shards += list(table)[:8]
    share *= dataset.count() / max(1, sum(shard.rows for shard in shards))
    return [
        Item(
            video=(source := source_of(row["clip_id"])),
            question=row["instruction"],
            answer=row["response"],
            options=row["options"],
            answer_index=row["answer_index"],
            split=row["split"],
            id=row["id"],
            task=f"{row['kind']}: {row['task']}",
            label=row["label"],
            group=row["twin_group"] or source,
        )
        for row in dataset.rows(shards, columns)
        if share >= 1 or fraction("audit", row["twin_group"] or row["clip_id"]) < share
    ]


def file_items(argument: str) -> tuple[list[Item], list[str]]:
    """The file's questions, and what was wrong with any rows that could not be read."""
    found = list(read_annotations(annotation_file(argument, "audit")))
    say(item for item in found if isinstance(item, Notice))
    failures = [item for item in found if not isinstance(item, Annotation | Notice)]
    return list(_items(found)), [f"{item.source_uri}: {item.error}" for item in failures]


def _items(found: list) -> Iterator[Item]:
    for row in found:
        if isinstance(row, Annotation) and row.question:
            yield Item(
                row.media, row.question, row.answer, row.options, row.answer_index, row.split, row.start, row.end
            )
