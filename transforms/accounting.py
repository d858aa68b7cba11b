"""Counting, timing and failure handling, written once for every stage."""

import contextlib
import errno
import logging
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import apache_beam as beam
from apache_beam.metrics import Metrics

from gift.schemas.errors import GiftError, InputError, SetupError
from gift.schemas.types import Failure
from gift.transforms import progress

NAMESPACE = "gift"
FAILURES = "failures"


def count(stage: str, name: str, amount: float = 1) -> None:
    Metrics.counter(NAMESPACE, f"{stage}/{name}").inc(round(amount))


@contextlib.contextmanager
def working(stage: str) -> Iterator[None]:
    """Around work that the cache did not have."""
    progress.begin(stage)
    began = time.monotonic()
    try:
        yield
    finally:
        count(stage, "work_ms", 1000 * (time.monotonic() - began))
        progress.advance(stage, cached=False)
    count(stage, "computed")


def cache_hit(stage: str) -> None:
    count(stage, "cached")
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
