"""Label caps: no label may have more than its share of a task."""

from collections.abc import Sequence

from gift.schemas.reasons import Reason
from gift.transforms.select.choosing import Candidate, Choice, Chosen, by_answer, shuffled

_ROUNDING = 1e-9


def cap_labels(candidates: Sequence[Candidate], max_share: float) -> Chosen:
    by_label = by_answer(shuffled(candidates))
    limit = _most_of_one_label([len(members) for members in by_label], max_share)
    for members in by_label:
        for dropped in members[limit:]:
            detail = f"{dropped.label} is over {max_share:.0%} of its task"
            yield dropped.clip_id, Choice(dropped.record_id, Reason.LABEL_CAP, detail)


def _most_of_one_label(sizes: Sequence[int], max_share: float) -> int:
    """Keeps as many as can be kept. Where the labels are too few for any to be under its share, evens them out."""
    for limit in range(max(sizes), 0, -1):
        kept = sum(min(limit, size) for size in sizes)
        if limit <= max_share * kept + _ROUNDING:
            return limit
    return min(sizes)
