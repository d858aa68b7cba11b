"""Caps on one answer's share of a task, so that always giving it gets a blind model nowhere."""

from collections.abc import Sequence

from gift.schemas.reasons import Reason
from gift.transforms.select.choosing import Candidate, Choice, Chosen, by_answer, shuffled

_ROUNDING = 1e-9
_FEWEST_TO_REBALANCE = 30  # In fewer records, a common answer may be chance.


def rebalance(candidates: Sequence[Candidate], max_share: float) -> Chosen:
    if len(candidates) >= _FEWEST_TO_REBALANCE:
        yield from cap_labels(candidates, max_share, Reason.BLIND)


def cap_labels(candidates: Sequence[Candidate], max_share: float, reason: Reason = Reason.LABEL_CAP) -> Chosen:
    by_label = by_answer(shuffled(candidates))
    limit = _most_of_one_label([len(members) for members in by_label], max_share)
    for members in by_label:
        for dropped in members[limit:]:
            detail = f"{dropped.label} is over {max_share:.0%} of its task"
            yield dropped.clip_id, Choice(dropped.record_id, reason, detail)


def _most_of_one_label(sizes: Sequence[int], max_share: float) -> int:
    """Keeps as many as can be kept. Where the labels are too few for any to be under its share, evens them out."""
    for limit in range(max(sizes), 0, -1):
        kept = sum(min(limit, size) for size in sizes)
        if limit <= max_share * kept + _ROUNDING:
            return limit
    return min(sizes)
