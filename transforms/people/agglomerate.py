"""Joins the likeliest pair of groups, again and again. Linking faces and linking voices both do."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

G = TypeVar("G")
_BLOCK = 48


def agglomerate(
    groups: Sequence[G],
    scores: Callable[[Sequence[G], Sequence[G]], np.ndarray],
    join: Callable[[G, G], G],
    margin: float,
) -> list[G]:
    """Until no pair scores above 0. `groups` are in time order.

    Each half of a long list is first settled by itself, but only for pairs above `margin`. Few groups then meet at
    once, so the time grows in step with the source, and doubtful pairs wait for all the evidence.
    """

    def settled(part: Sequence[G], floor: float) -> list[G]:
        if len(part) > _BLOCK:
            middle = len(part) // 2
            part = [*settled(part[:middle], margin), *settled(part[middle:], margin)]
        return _joined(list(part), scores, join, floor)

    return settled(groups, 0.0)


def _joined(
    groups: list[G], scores: Callable[[Sequence[G], Sequence[G]], np.ndarray], join: Callable[[G, G], G], floor: float
) -> list[G]:
    if not groups:
        return []
    table = scores(groups, groups).astype(float)
    np.fill_diagonal(table, -np.inf)
    alive = list(range(len(groups)))
    while table.max() > floor:
        kept, gone = sorted(int(at) for at in np.unravel_index(table.argmax(), table.shape))
        groups[kept] = join(groups[kept], groups[gone])
        alive.remove(gone)
        table[gone] = table[:, gone] = -np.inf
        table[kept, alive] = table[alive, kept] = scores([groups[kept]], [groups[at] for at in alive])[0]
        table[kept, kept] = -np.inf
    return [groups[at] for at in alive]
