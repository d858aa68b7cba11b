"""Works on several elements of a bundle at once, so that one's decoding and storage hide behind another's models."""

import collections
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import TaggedOutput
from apache_beam.transforms.window import GlobalWindows

from gift.runtime.thread_pool import lanes
from gift.transforms.engine import counters


class Overlapped(beam.DoFn):
    """FlatMap for a thread-safe function. Outputs keep their order, and all leave within their own bundle."""

    def __init__(self, work: Callable[[Any], list[Any]]) -> None:
        self._work = work

    def start_bundle(self) -> None:
        self._pool = ThreadPoolExecutor(lanes(), "gift-element")
        self._pending: collections.deque[Future[Any]] = collections.deque()

    def process(self, element: Any) -> Iterator[Any]:
        self._pending.append(self._pool.submit(counters.with_counts, self._work, element))
        yield from self._finished(leave=4 * lanes())  # Enough that one slow element does not idle the other lanes.

    def finish_bundle(self) -> Iterator[Any]:
        for output in self._finished(leave=0):
            if isinstance(output, TaggedOutput):
                yield TaggedOutput(output.tag, GlobalWindows.windowed_value(output.value))
            else:
                yield GlobalWindows.windowed_value(output)
        self._pool.shutdown()

    def _finished(self, leave: int) -> Iterator[Any]:
        try:
            while len(self._pending) > leave:
                outputs, counts = self._pending.popleft().result()
                counters.add_counts(counts)
                yield from outputs
        except BaseException:
            self._pool.shutdown(cancel_futures=True)  # Nothing may write once the run has let go of its output.
            raise
