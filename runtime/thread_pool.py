"""Several pieces of work at once, each on its share of the cores: quicker than one at a time on all of them."""

import functools
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from gift.runtime.devices import threads

T = TypeVar("T")
R = TypeVar("R")
_MOST = 4  # A window of speech in flight takes about 0.4 GB.


def lanes() -> int:
    return min(threads(), _MOST)


def in_lanes(call: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """For model calls. All clips share these lanes, so a lone clip fills them too. `call` must not come back here."""
    return list(_pool().map(call, items))


@functools.cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(lanes(), "gift-model")
