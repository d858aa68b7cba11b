"""Confidence intervals."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

_Z = 1.96


class Estimate(Struct, frozen=True):
    """A mean over `count` cases, with its 95% interval."""

    value: float
    low: float
    high: float
    count: int

    def interval(self) -> str:
        return f"{self.low:.1%} to {self.high:.1%}"

    def __str__(self) -> str:
        return f"{self.value:.1%} ({self.interval()})"


def proportion(successes: float, count: int) -> Estimate:
    """Wilson's interval, which stays honest for few cases and near 0 or 1."""
    if not count:
        return Estimate(0.0, 0.0, 1.0, 0)
    share, weight = successes / count, _Z**2 / count
    centre, reach = share + weight / 2, math.sqrt(weight * max(0, share * (1 - share)) + weight**2 / 4)
    return Estimate(share, max(0.0, (centre - reach) / (1 + weight)), min(1.0, (centre + reach) / (1 + weight)), count)


def mean_of(values: Sequence[float] | np.ndarray, groups: Sequence[str] | None = None) -> Estimate:
    """By the bootstrap. Cases in one group, such as one source, are drawn together."""
    members = np.unique(groups, return_inverse=True)[1] if groups is not None else np.arange(len(values))
    sums, sizes = np.bincount(members, np.asarray(values, float)), np.bincount(members)
    random = np.random.default_rng(0)
    draws = (random.integers(len(sizes), size=len(sizes)) for _ in range(1000))
    low, high = np.percentile([sums[draw].sum() / sizes[draw].sum() for draw in draws], [2.5, 97.5])
    return Estimate(float(sums.sum() / sizes.sum()), float(low), float(high), len(values))
