"""Whether two clauses that each hold also stand to each other as the sentence says."""

import itertools
from collections.abc import Sequence

from gift.schemas.types import Span, Timed, Verdict
from gift.transforms.verify.free_text.clauses import Link
from gift.transforms.verify.free_text.when import When

# Seconds.
_SOON_AFTER = 1.5
_CLEARLY_LATER = 0.2
_CLOSE_SEQUEL = 4.0


def times_beside(link: Link, spans: Sequence[Timed]) -> list[When]:
    """When something must happen, to be "while" or "when" something else does."""
    return [When(Span(span.start, span.end + (_SOON_AFTER if link == "when" else 0))) for span in spans]


def in_order(earlier: Sequence[Timed], later: Sequence[Timed]) -> Verdict:
    """Where both happen more than once, only their first times can settle it."""
    pairs = list(itertools.product(earlier, later))
    ordered = [(one, other) for one, other in pairs if other.start >= one.start + _CLEARLY_LATER]
    if not ordered:
        return (
            "contradicted" if all(one.start >= other.start + _CLEARLY_LATER for one, other in pairs) else "unverified"
        )
    if min(span.start for span in later) >= min(span.start for span in earlier) + _CLEARLY_LATER:
        return "supported"
    is_pinned = len(earlier) == 1 or len(later) == 1
    follows_closely = any(other.start - one.end <= _CLOSE_SEQUEL for one, other in ordered)
    return "supported" if is_pinned and follows_closely else "unverified"
