"""Counting and timing, written once for every stage."""

import contextlib
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import TypeVar

from gift.transforms.engine import progress

T = TypeVar("T")
R = TypeVar("R")
Counts = Counter[str]
NAMESPACE = "gift"
_own = threading.local()
_lock = threading.Lock()
_at_work: Counts = Counter()
_counted_until: dict[str, float] = {}


def count(stage: str, name: str, amount: float = 1) -> None:
    add_counts({f"{stage}/{name}": round(amount)})


def add_counts(counts: Mapping[str, int]) -> None:
    if (held := getattr(_own, "counts", None)) is not None:
        held.update(counts)
    elif beam := sys.modules.get("apache_beam"):  # Without Beam there is no run to count for.
        for name, amount in counts.items():
            beam.metrics.Metrics.counter(NAMESPACE, name).inc(amount)


def with_counts(work: Callable[[T], R], item: T) -> tuple[R, Counts]:
    """Beam's counters work only on Beam's own threads, so work on another thread hands its counts back."""
    counts = _own.counts = Counts()
    try:
        return work(item), counts
    finally:
        _own.counts = None


@contextlib.contextmanager
def working(stage: str, items: int = 1) -> Iterator[None]:
    """Around work that the cache did not have. Time in which a process works on several batches counts once."""
    with _lock:
        progress.begin(stage)
        if not _at_work[stage]:
            _counted_until[stage] = time.monotonic()
        _at_work[stage] += 1
    try:
        yield
    finally:
        with _lock:
            _at_work[stage] -= 1
            now = time.monotonic()
            count(stage, "work_ms", 1000 * (now - _counted_until[stage]))
            _counted_until[stage] = now
    count(stage, "computed", items)
    with _lock:
        progress.advance(stage, items)


def cache_hit(stage: str, items: int = 1) -> None:
    count(stage, "cached", items)
    with _lock:
        progress.skip(stage, items)
