"""One stage's cache misses, gathered into batches, and what becomes of a batch that fails."""

import collections
from collections.abc import Sequence
from typing import Generic, TypeVar

from gift.runtime.devices import device
from gift.runtime.errors import GiftError, InputError
from gift.schemas.types import Failure
from gift.transforms.elements import ClipRef
from gift.transforms.engine import counters
from gift.transforms.engine.cache import CachedStage, Unit
from gift.transforms.engine.failures import guarded, is_out_of_memory

T = TypeVar("T")
Output = ClipRef | Failure
_SECONDS_ON_A_CPU, _SECONDS_ON_A_GPU = 45, 600  # Of clips, at which a batch is full.
_TIMES_LARGER_ON_A_GPU = 4


class Batcher(Generic[T]):
    """Each unit waits with its owner. Only `compute` may be called by several threads at once."""

    def __init__(self, cached: CachedStage) -> None:
        self.cached = cached
        self.running = 0
        self.width = cached.concurrency()
        stage = cached.stage
        self._size = 1 if stage.whole_source else stage.batch_size
        self._seconds = _SECONDS_ON_A_CPU
        if self._size > 1 and stage.backend and device() != "cpu":
            self._size, self._seconds = self._size * _TIMES_LARGER_ON_A_GPU, _SECONDS_ON_A_GPU
        self._waiting: collections.deque[tuple[T, Unit]] = collections.deque()

    def add(self, owner: T, unit: Unit) -> None:
        self._waiting.append((owner, unit))

    def take(self, *, even_if_short: bool) -> list[tuple[T, Unit]]:
        """The next batch; none while the stage is as busy as it may be."""
        if self.running >= self.width:
            return []
        count, seconds = 0, 0.0
        while count < min(self._size, len(self._waiting)) and seconds < self._seconds:
            seconds += self._waiting[count][1][0].seconds
            count += 1
        is_full = count == self._size or seconds >= self._seconds
        return [self._waiting.popleft() for _ in range(count)] if is_full or even_if_short else []

    def look_up(self, unit: Unit) -> Sequence[Output]:
        return guarded(unit[0].uri, self.cached.stage.name, lambda: self.cached.look_up(unit) or ())

    def compute(self, batch: Sequence[Unit]) -> list[Sequence[Output]]:
        """Each unit's clips, or its one failure."""
        name = self.cached.stage.name
        counters.count(name, "batches")
        if len(batch) == 1:
            return [self._alone(batch[0])]
        try:
            return [[ref] for ref in self.cached.compute(batch)]
        except Exception as error:
            if isinstance(error, GiftError) and not isinstance(error, InputError):
                raise
            is_too_large = is_out_of_memory(error)
        counters.count(name, "batches_retried")
        if not is_too_large:  # One bad clip must not take its neighbours with it.
            return [self._alone(unit) for unit in batch]
        half = len(batch) // 2
        self._size = min(self._size, half)
        return [*self.compute(batch[:half]), *self.compute(batch[half:])]

    def _alone(self, unit: Unit) -> Sequence[Output]:
        stage, first = self.cached.stage, unit[0]
        where = "" if stage.whole_source else f"clip {first.start:.1f}-{first.end:.1f} s"
        return guarded(first.uri, stage.name, lambda: self.cached.compute([unit]), where)
