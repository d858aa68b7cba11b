"""Which records a user wants, in `Dataset.records` and in exports."""

import heapq
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Annotated, Any, get_args

import msgspec
from msgspec import Meta, Struct

from gift.runtime.errors import UsageError
from gift.runtime.hashing import fraction
from gift.schemas.types import KINDS, MODALITIES, SPLITS, Evidence, ModelInput, Record

_NAMES: dict[str, Collection[str]] = {
    "kind": KINDS,
    "split": SPLITS,
    "modality": (*get_args(ModelInput), *MODALITIES),
    "verdict": ("supported", "unverified"),
    "review": ("accepted", "edited", "unreviewed"),
}
_OPEN_NAMES = ("task", "writer")


class RecordFilter(Struct, frozen=True):
    """A record must pass every filter that is set, and match one of each filter's names."""

    kind: frozenset[str] = frozenset()
    split: frozenset[str] = frozenset()
    task: frozenset[str] = frozenset()
    modality: frozenset[str] = frozenset()
    verdict: frozenset[str] = frozenset()
    writer: frozenset[str] = frozenset()
    review: frozenset[str] = frozenset()
    min_confidence: Annotated[float, Meta(ge=0, le=1)] = 0.0
    limit: Annotated[int, Meta(ge=0)] | None = None

    def keeps(self, record: Record, evidence_of: Callable[[str], list[Evidence]]) -> bool:
        """`evidence_of` a clip is called only by the filters that need it."""
        pairs: list[tuple[frozenset[str], Collection[str]]] = [
            (self.kind, [record.kind]),
            (self.split, [record.split]),
            (self.task, [record.task]),
            (self.verdict, [_verdict_of(record)]),
            (self.writer, writer_names(record.provenance.writer)),
            (self.review, [record.review.verdict if record.review else "unreviewed"]),
        ]
        if any(wanted and wanted.isdisjoint(own) for wanted, own in pairs):
            return False
        if not (self.modality or self.min_confidence):
            return True
        cited = [item for item in evidence_of(record.clip_id) if item.id in record.evidence_ids]
        if self.modality and self.modality.isdisjoint([*record.modalities, *(item.modality for item in cited)]):
            return False
        return all(item.confidence is None or item.confidence >= self.min_confidence for item in cited)


def record_filter(given: Mapping[str, Any], names_in_dataset: Callable[[str], Collection[str]]) -> RecordFilter:
    require_known("filter", given, RecordFilter.__struct_fields__)
    values = {name: value for name, value in given.items() if value is not None}
    values |= {name: [value] for name, value in values.items() if isinstance(value, str)}
    try:
        wanted = msgspec.convert(values, RecordFilter)
    except msgspec.ValidationError as error:
        raise UsageError(f"A filter is wrong: {error}.") from error
    for what in (*_NAMES, *_OPEN_NAMES):
        if names := getattr(wanted, what):
            require_known(what, sorted(names), _NAMES.get(what) or sorted(names_in_dataset(what)))
    return wanted


def require_known(what: str, names: Iterable[str | None], known: Collection[str]) -> None:
    for name in names:
        if name is not None and name not in known:
            raise UsageError(f"There is no {what} {name!r}; choose from {', '.join(known)}.")


def writer_names(writer: str) -> set[str]:
    """With its revision, and without."""
    return {writer, writer.partition("@")[0]}


def drawn(record_ids: Iterable[str], limit: int) -> set[str]:
    """A fixed draw from all of them, since the first ones are of one kind and a few clips."""
    return set(heapq.nsmallest(limit, record_ids, key=lambda name: fraction("limit", name)))


def _verdict_of(record: Record) -> str:
    is_supported = record.steps and all(step.verdict == "supported" for step in record.steps)
    return "supported" if is_supported else "unverified"
