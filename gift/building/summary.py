"""What a run did."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from gift.review.corrected import CorrectedDataset
from gift.review.standing import Standing
from gift.transforms.engine.store import Store
from gift.transforms.shard.tally import Tally

_NAMED = 5


class Summary(Struct, frozen=True):
    """`stages` has Beam's counters; `counts` is the manifest's, once there is a dataset.

    `dropped` are the sources that the dataset had before and has no more. `decisions` counts people's: those
    `applied`, those of them that `followed` their record to a new id, and those `unplaced`, which have no record.
    `batch` counts the reply lines that the file route read, and the requests still `waiting`.
    `noticed` counts what notices.jsonl says was `ignored`, `guessed` or `dropped`.
    `corrections` counts people's: those `applied`, `waiting` for a build, and `unplaced`, which find nothing to change.
    `changed` counts the approved records that have changed since, and are up for review again.
    """

    out: str
    until: str
    seconds: float
    stages: dict[str, dict[str, int]]
    failures: int
    counts: Tally
    dropped: list[str] = []
    decisions: dict[str, int] = {}
    notices: list[str] = []
    batch: dict[str, int] = {}
    noticed: dict[str, int] = {}
    corrections: dict[str, int] = {}
    changed: int = 0


def with_review_counts(summary: Summary, standing: Standing, corrected: CorrectedDataset) -> Summary:
    corrections = dict(Counter(corrected.states().values()))
    return replace(summary, decisions=standing.counts(), corrections=corrections, changed=len(standing.changed))


def remember(summary: Summary, store: Store) -> None:
    """For the report: the latest counts, with the time of all runs, since a rerun takes its results from the cache."""
    earlier = store.find("summary", Summary)
    stages = dict(earlier.stages) if earlier else {}
    for name, counted in summary.stages.items():
        spent_before = stages.get(name, {}).get("work_ms", 0)
        stages[name] = counted | {"work_ms": counted.get("work_ms", 0) + spent_before}
    store.put("summary", replace(summary, stages=stages, dropped=[], notices=[]))


def some_of(names: Sequence[str]) -> str:
    listed = ", ".join(names[:_NAMED])
    return f"{listed} and {len(names) - _NAMED} more" if len(names) > _NAMED else listed
