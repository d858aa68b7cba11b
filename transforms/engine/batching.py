"""Passes cached clips on, and hands a stage the rest in batches. It needs no Beam."""

from collections.abc import Iterable, Iterator, Sequence

from gift.runtime import storage
from gift.runtime.errors import GiftError, InputError
from gift.schemas.types import Failure
from gift.transforms.elements import ClipRef
from gift.transforms.engine import counters
from gift.transforms.engine.cache import CachedStage, Unit
from gift.transforms.engine.failures import guarded
from gift.transforms.engine.in_flight import InFlight

Output = ClipRef | Failure
_LOOK_UPS_IN_A_BUCKET = 16


class Batcher:
    def __init__(self, cached: CachedStage) -> None:
        self._cached = cached
        self._batch_size = 1 if cached.stage.whole_source else cached.stage.batch_size
        self._misses: list[Unit] = []
        self._look_ups = InFlight(self._look_up, 1 if storage.is_local(cached.store.root) else _LOOK_UPS_IN_A_BUCKET)
        self._batches = InFlight(self._compute, cached.concurrency())

    def add(self, unit: Unit) -> Iterator[Output]:
        yield from self._sort(self._look_ups.add(unit))

    def finish(self) -> Iterator[Output]:
        yield from self._sort(self._look_ups.finish())
        if self._misses:
            yield from self._send()
        for outputs in self._batches.finish():
            yield from outputs

    def _look_up(self, unit: Unit) -> tuple[Unit, Sequence[Output]]:
        return unit, guarded(unit[0].uri, self._cached.stage.name, lambda: self._cached.look_up(unit) or ())

    def _sort(self, looked_up: Iterable[tuple[Unit, Sequence[Output]]]) -> Iterator[Output]:
        for unit, found in looked_up:
            if found:
                yield from found
                continue
            self._misses.append(unit)
            if len(self._misses) == self._batch_size:
                yield from self._send()

    def _send(self) -> Iterator[Output]:
        batch, self._misses = self._misses, []
        for outputs in self._batches.add(batch):
            yield from outputs

    def _compute(self, batch: Sequence[Unit]) -> Sequence[Output]:
        name = self._cached.stage.name
        counters.count(name, "batches")
        if len(batch) > 1:
            try:
                return self._cached.compute(batch)
            except Exception as error:
                if isinstance(error, GiftError) and not isinstance(error, InputError):
                    raise
            # One bad clip must not take its neighbours with it, and each alone may fit where the batch did not.
            counters.count(name, "batches_retried")
        return [output for unit in batch for output in self._alone(unit)]

    def _alone(self, unit: Unit) -> Sequence[Output]:
        stage, first = self._cached.stage, unit[0]
        where = "" if stage.whole_source else f"clip {first.start:.1f}-{first.end:.1f} s"
        return guarded(first.uri, stage.name, lambda: self._cached.compute([unit]), where)


def run_stage(cached: CachedStage, refs: Iterable[ClipRef]) -> Iterator[Output]:
    """The stage over these clips, as a build runs it."""
    batcher = Batcher(cached)
    units: Iterable[Unit] = ([ref] for ref in refs)
    if cached.stage.whole_source:
        by_source: dict[str, list[ClipRef]] = {}
        for ref in refs:
            by_source.setdefault(ref.source_id, []).append(ref)
        units = map(in_time_order, by_source.values())
    for unit in units:
        yield from batcher.add(unit)
    yield from batcher.finish()


def in_time_order(refs: Iterable[ClipRef]) -> Unit:
    return sorted(refs, key=lambda ref: (ref.start, ref.end))
