"""Takes clips through several stages at once: each stage starts on a clip as soon as its inputs are there.

It needs no Beam. Clips leave in the order in which they came.
"""

import collections
import contextlib
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from gift.runtime import resources, storage
from gift.runtime.devices import device
from gift.schemas.types import Failure
from gift.transforms.elements import ClipRef
from gift.transforms.engine import counters
from gift.transforms.engine.batching import Batcher, Output
from gift.transforms.engine.cache import CachedStage, Unit
from gift.transforms.engine.stage import Stage

_LOOK_UPS_IN_A_BUCKET = 16
_WAITING_ON_A_GPU = 4  # Batches, beside those that the cores work on.
_UNITS_UNDER_WAY, _MORE_FOR_EACH_CORE = 32, 8


@dataclass(eq=False)
class _Progress:
    """A unit on its way. Stages go by their place in the chain."""

    refs: list[ClipRef]
    to_start: list[int]
    under_way: set[int] = field(default_factory=set)
    done: set[int] = field(default_factory=set)
    failures: dict[int, Failure] = field(default_factory=dict)

    def outputs(self) -> Sequence[Output]:
        """Of several failures, the one that a run of one stage at a time would have met."""
        return [self.failures[min(self.failures)]] if self.failures else self.refs


class Scheduler:
    """A whole-source stage takes other units than the rest, so it is a chain by itself."""

    def __init__(self, chain: Sequence[CachedStage]) -> None:
        self._batchers = [Batcher[_Progress](cached) for cached in chain]
        self._waits_for = _dependencies([cached.stage for cached in chain])
        # Reading the source is the longest piece of a clip's work, so it starts first.
        self._by_urgency = sorted(range(len(chain)), key=lambda at: "source" not in chain[at].stage.needs)
        usual = resources.cores() + (0 if device() == "cpu" else _WAITING_ON_A_GPU)
        self._free_threads = max(usual, *(cached.stage.at_once or 0 for cached in chain))
        self._most_units = _UNITS_UNDER_WAY + _MORE_FOR_EACH_CORE * self._free_threads
        # A stage that is not thread-safe thus has one thread, for loading and for all its batches.
        self._computing = [ThreadPoolExecutor(batcher.width, "gift-batch") for batcher in self._batchers]
        is_near = storage.is_local(chain[0].store.root)
        self._looking = ThreadPoolExecutor(1 if is_near else _LOOK_UPS_IN_A_BUCKET, "gift-look-up")
        self._changed = threading.Condition()
        self._units: collections.deque[_Progress] = collections.deque()
        self._looking_up = 0
        self._is_input_held = False
        self._counts = counters.Counts()
        self._error: BaseException | None = None

    def add(self, unit: Unit) -> Iterator[Output]:
        with self._stopping_on_error(), self._changed:
            self._units.append(_Progress(list(unit), list(range(len(self._batchers)))))
            self._start_ready_stages(self._units[-1])
        yield from self._leaving(staying=self._most_units)

    def finish(self) -> Iterator[Output]:
        yield from self._leaving(staying=0)
        self._stop(wait=True)

    def _leaving(self, staying: int) -> Iterator[Output]:
        """Those that are finished. It waits until at most `staying` are left."""
        with self._stopping_on_error():
            while unit := self._next_finished(staying):
                yield from unit.outputs()

    @contextlib.contextmanager
    def _stopping_on_error(self) -> Iterator[None]:
        """Around every use of the pools: one that Ctrl-C meets as it starts a thread would else never end."""
        try:
            yield
        except BaseException as error:
            # Nothing may write once the run has let go of its output; but Ctrl-C must not wait for a long file.
            self._stop(wait=not isinstance(error, KeyboardInterrupt))
            raise

    def _next_finished(self, staying: int) -> _Progress | None:
        def is_first_finished() -> bool:
            return bool(self._units) and not self._units[0].under_way

        with self._changed:
            self._is_input_held = len(self._units) > staying
            self._send_batches()
            self._changed.wait_for(lambda: self._error or is_first_finished() or len(self._units) <= staying)
            counters.add_counts(self._counts)
            self._counts.clear()
            if self._error:
                raise self._error
            return self._units.popleft() if is_first_finished() else None

    def _start_ready_stages(self, unit: _Progress) -> None:
        before_any_failure = [at for at in unit.to_start if at < min(unit.failures, default=len(self._batchers))]
        for at in [at for at in before_any_failure if self._waits_for[at] <= unit.done]:
            unit.to_start.remove(at)
            unit.under_way.add(at)
            self._looking_up += 1
            self._submit(self._looking, self._batchers[at].look_up, unit.refs, self._looked_up, unit, at)

    def _looked_up(self, unit: _Progress, at: int, found: Sequence[Output]) -> None:
        self._looking_up -= 1
        if found:
            self._take_result(unit, at, found)
        else:
            self._batchers[at].add(unit, unit.refs)

    def _send_batches(self) -> None:
        """A short batch goes only when no full one is ready, and no more clips can come to fill it."""
        may_be_short = self._is_input_held and not self._looking_up
        for is_short in (False, True) if may_be_short else (False,):
            for at in self._by_urgency:
                batcher = self._batchers[at]
                while self._free_threads and not self._error and (batch := batcher.take(even_if_short=is_short)):
                    self._free_threads -= 1
                    batcher.running += 1
                    owners, units = zip(*batch, strict=True)
                    self._submit(self._computing[at], batcher.compute, units, self._computed, owners, at)

    def _computed(self, units: Sequence[_Progress], at: int, outputs: Sequence[Sequence[Output]]) -> None:
        self._free_threads += 1
        self._batchers[at].running -= 1
        for unit, own in zip(units, outputs, strict=True):
            self._take_result(unit, at, own)

    def _take_result(self, unit: _Progress, at: int, outputs: Sequence[Any]) -> None:
        unit.under_way.remove(at)
        if isinstance(outputs[0], Failure):
            unit.failures[at] = outputs[0]
        else:
            name, pairs = _result_name(self._batchers[at].cached.stage), zip(unit.refs, outputs, strict=True)
            unit.refs = [replace(ref, results=ref.results | {name: new.results[name]}) for ref, new in pairs]
            unit.done.add(at)
        self._start_ready_stages(unit)

    def _submit(
        self, pool: ThreadPoolExecutor, work: Callable[[Any], Any], item: Any, then: Callable[..., None], *given: Any
    ) -> None:
        """`then` gets `given` and the result, under the lock."""

        def run() -> None:
            try:
                result, counts = counters.with_counts(work, item)
                with self._changed:
                    self._counts.update(counts)
                    then(*given, result)
                    self._send_batches()
                    self._changed.notify()
            except BaseException as error:
                with self._changed:
                    self._error = self._error or error
                    self._changed.notify()

        if not self._error:
            pool.submit(run)

    def _stop(self, *, wait: bool) -> None:
        with self._changed:
            self._error = self._error or GeneratorExit()
        for pool in (self._looking, *self._computing):
            pool.shutdown(wait, cancel_futures=True)


def run_stage(cached: CachedStage, refs: Iterable[ClipRef]) -> Iterator[Output]:
    """The stage over these clips, as a build runs it."""
    scheduler = Scheduler([cached])
    units: Iterable[Unit] = ([ref] for ref in refs)
    if cached.stage.whole_source:
        by_source: dict[str, list[ClipRef]] = {}
        for ref in refs:
            by_source.setdefault(ref.source_id, []).append(ref)
        units = map(in_time_order, by_source.values())
    for unit in units:
        yield from scheduler.add(unit)
    yield from scheduler.finish()


def in_time_order(refs: Iterable[ClipRef]) -> Unit:
    return sorted(refs, key=lambda ref: (ref.start, ref.end))


def _result_name(stage: Stage) -> str:
    return stage.amends or stage.name


def _dependencies(stages: Sequence[Stage]) -> list[set[int]]:
    """For each, the earlier stages whose results it reads."""
    return [
        {earlier for earlier in range(at) if _result_name(stages[earlier]) in stage.needs}
        for at, stage in enumerate(stages)
    ]
