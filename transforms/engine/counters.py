"""Counting, timing and failure handling, written once for every stage."""

import contextlib
import errno
import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import apache_beam as beam
from apache_beam.metrics import Metrics

from gift.runtime.errors import GiftError, InputError, SetupError
from gift.schemas.types import Failure
from gift.transforms.engine import progress

NAMESPACE = "gift"
FAILURES = "failures"
_own = threading.local()
_lock = threading.Lock()
_at_work: Counter[str] = Counter()
_counted_until: dict[str, float] = {}


def count(stage: str, name: str, amount: float = 1) -> None:
    add_counts({f"{stage}/{name}": round(amount)})


def add_counts(counts: Mapping[str, int]) -> None:
    if (held := getattr(_own, "counts", None)) is not None:
        held.update(counts)
        return
    for name, amount in counts.items():
        Metrics.counter(NAMESPACE, name).inc(amount)


def with_counts(work: Callable[[Any], Any], element: Any) -> tuple[Any, Counter[str]]:
    """Beam's counters work only on Beam's own threads, so work on another thread hands its counts back."""
    counts = _own.counts = Counter[str]()
    try:
        return work(element), counts
    finally:
        _own.counts = None


@contextlib.contextmanager
def working(stage: str) -> Iterator[None]:
    """Around work that the cache did not have. Time in which a process works on several elements counts once."""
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
            since, _counted_until[stage] = _counted_until[stage], time.monotonic()
            count(stage, "work_ms", 1000 * (_counted_until[stage] - since))
            progress.advance(stage, cached=False)
    count(stage, "computed")


def cache_hit(stage: str) -> None:
    count(stage, "cached")
    with _lock:
        progress.advance(stage, cached=True)


def announced(element: Any, stage: str) -> Any:
    progress.expect(stage)
    return element


def failure(uri: str, stage: str, error: object) -> beam.pvalue.TaggedOutput:
    count(stage, "failures")
    readable = uri.encode(errors="surrogateescape").decode(errors="backslashreplace")
    return beam.pvalue.TaggedOutput(FAILURES, Failure(readable, stage, str(error).encode(errors="replace").decode()))


def guarded(uri: str, stage: str, work: Callable[[], Iterable[Any]], context: str = "") -> list[Any]:
    """What `work` gives, or one failure. A broken set-up is not one input's fault, and stops the run."""
    try:
        return list(work())
    except InputError as error:
        return [failure(uri, stage, f"{context}{error}")]
    except (GiftError, MemoryError, ImportError):
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise SetupError(f"The disk filled up during {stage}. Free some space and run again.") from error
        logging.getLogger("gift").info("%s failed on %s", stage, uri, exc_info=True)
        return [failure(uri, stage, f"{context}unexpected {type(error).__name__}: {error}")]
