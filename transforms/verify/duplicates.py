"""Records of one clip that say the same thing."""

from collections.abc import Iterable

from gift.runtime.text import plain_words
from gift.schemas.types import Record

_LEAST_JACCARD = 0.9


def near_duplicate(record: Record, others: Iterable[Record]) -> Record | None:
    """The first that cites the same evidence, with nearly the same question and answer."""
    for other in others:
        if (
            (record.kind, record.evidence_ids) == (other.kind, other.evidence_ids)
            and _are_alike(record.instruction, other.instruction)
            and _are_alike(record.answer or "", other.answer or "")
        ):
            return other
    return None


def _are_alike(one: str, other: str) -> bool:
    first, second = set(plain_words(one)), set(plain_words(other))
    return len(first & second) >= _LEAST_JACCARD * len(first | second)
