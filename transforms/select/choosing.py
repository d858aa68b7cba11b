"""What goes into a choice among the records of many clips, and what comes out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec import Struct

from gift.runtime.hashing import fraction
from gift.runtime.text import plain_words
from gift.schemas.reasons import Reason
from gift.schemas.types import FrameRef


class Candidate(Struct, frozen=True, array_like=True):
    """As little of a record as choosing needs."""

    record_id: str
    clip_id: str
    source_id: str
    label: str | None
    answer: str | None
    frames: int


class Choice(Struct, frozen=True, omit_defaults=True):
    """What was decided for one record, or for all of a clip's where `record_id` is None."""

    record_id: str | None
    reason: Reason | None = None
    detail: str = ""
    twin_group: str | None = None
    options: list[str] | None = None
    composite: list[FrameRef] | None = None


# Choices by clip id.
Chosen = Iterator[tuple[str, Choice]]


def shuffled(candidates: Iterable[Candidate]) -> list[Candidate]:
    """By hash, so that two records keep their order whichever others there are, and however they arrive."""
    return sorted(candidates, key=lambda candidate: fraction(candidate.record_id))


def by_answer(candidates: Iterable[Candidate]) -> list[list[Candidate]]:
    """A list for each label, or for each free answer. Each keeps the order given."""
    lists = defaultdict(list)
    for candidate in candidates:
        lists[candidate.label or " ".join(plain_words(candidate.answer or ""))].append(candidate)
    return [lists[answer] for answer in sorted(lists)]
