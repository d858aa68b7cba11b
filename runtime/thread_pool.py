"""Several model calls at once, each on its share of the cores: quicker than one at a time on all of them."""

import functools
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from gift.runtime import resources
from gift.runtime.devices import device

T = TypeVar("T")
R = TypeVar("R")
_GB_A_CALL = 0.4  # A window of speech in flight, which is the largest.
_GB_BEFORE_CALLS = 2.0  # The process and one stage's weights.
_CALLS_ON_A_GPU = 4


def width() -> int:
    """How many calls run at once."""
    affordable = int((resources.memory_budget_gb() - _GB_BEFORE_CALLS) / _GB_A_CALL)
    useful = resources.cores() if device() == "cpu" else min(resources.cores(), _CALLS_ON_A_GPU)
    return max(1, min(useful, affordable))


def map_in_pool(call: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """All clips share the pool, so a lone clip fills it too. `call` must not come back here."""
    return list(_pool(width()).map(call, items))


@functools.lru_cache(1)
def _pool(threads: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads, "gift-model")
