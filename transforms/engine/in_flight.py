"""Several pieces of work at once, so that one's decoding and storage hide behind another's models."""

import collections
import contextlib
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Generic, TypeVar

from gift.transforms.engine import counters

T = TypeVar("T")
R = TypeVar("R")
_QUEUED_A_THREAD = 4  # Enough that one slow piece does not idle the other threads.


class InFlight(Generic[T, R]):
    """Results come in the order of their work. With a width of 1, the work is done on the caller's thread."""

    def __init__(self, work: Callable[[T], R], width: int) -> None:
        self._work = work
        self._width = width
        self._pool = ThreadPoolExecutor(width, "gift-element")
        self._pending: collections.deque[Future[tuple[R, counters.Counts]]] = collections.deque()

    def add(self, item: T) -> Iterator[R]:
        if self._width == 1:
            yield self._work(item)
            return
        with self._stopping_on_error():
            self._pending.append(self._pool.submit(counters.with_counts, self._work, item))
        while self._pending and (self._pending[0].done() or len(self._pending) > _QUEUED_A_THREAD * self._width):
            yield self._oldest()

    def finish(self) -> Iterator[R]:
        while self._pending:
            yield self._oldest()
        self._pool.shutdown()

    def _oldest(self) -> R:
        with self._stopping_on_error():
            result, counts = self._pending.popleft().result()
        counters.add_counts(counts)
        return result

    @contextlib.contextmanager
    def _stopping_on_error(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            # Nothing may write once the run has let go of its output; but Ctrl-C must not wait for a long file.
            self._pool.shutdown(wait=isinstance(error, Exception), cancel_futures=True)
            raise
