"""Stages and plain functions as Beam transforms. Each gives its elements and its failures as two collections."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import apache_beam as beam
from apache_beam.pvalue import TaggedOutput
from apache_beam.transforms.window import GlobalWindows

from gift.runtime import resources
from gift.schemas.types import Failure
from gift.transforms.elements import ClipRef
from gift.transforms.engine import model_cache
from gift.transforms.engine.cache import CachedStage
from gift.transforms.engine.in_flight import InFlight
from gift.transforms.engine.scheduler import Scheduler, in_time_order
from gift.transforms.engine.shuffle import Shuffler
from gift.transforms.engine.stage import Memory, Stage
from gift.transforms.settings import ResourceSettings

_FAILURES = "failures"
_SECONDS_KEPT_TOGETHER = 600


class Outputs(NamedTuple):
    elements: beam.PCollection
    failures: beam.PCollection


def chains_of(stages: Sequence[CachedStage], shuffler: Shuffler) -> list[list[CachedStage]]:
    """Stages that run at once. On one machine, they are as many as its memory holds."""
    chains: list[list[CachedStage]] = []
    for cached in stages:
        joined = [own.stage for own in (*chains[-1], cached)] if chains and shuffler.is_local else []
        if joined and can_run_at_once(joined):
            chains[-1].append(cached)
        else:
            chains.append([cached])
    return chains


def can_run_at_once(stages: Sequence[Stage]) -> bool:
    is_by_clip = not any(stage.whole_source for stage in stages)
    return is_by_clip and model_cache.fit_together([stage.memory for stage in stages])


def apply_chain(
    refs: beam.PCollection,
    chain: Sequence[CachedStage],
    shuffler: Shuffler | None,
    limits: ResourceSettings,
    **hints: str,
) -> Outputs:
    """Dealing afresh spreads a long video's clips over the workers, and lets one chain end before the next begins.

    Without a shuffler, the chain starts on each clip as it comes.
    """
    first, dealt = chain[0].stage, refs
    if shuffler and first.whole_source:
        keyed = refs | f"source of {first.name}" >> beam.Map(lambda ref: (ref.source_id, ref))
        dealt = shuffler.group(f"deal {first.name}", keyed)
    elif shuffler:
        together = _stretch_of_source if "source" in first.needs else None
        bars = [cached.stage.name for cached in chain]
        dealt = shuffler.spread(f"deal {first.name}", refs, progress=bars, together=together)
    return _apply(dealt, first.name, beam.ParDo(_RunChain(chain, limits)).with_resource_hints(**hints))


def apply_overlapped(
    elements: beam.PCollection, name: str, work: Callable[[Any], list[Any]], memory: Memory, limits: ResourceSettings
) -> Outputs:
    """FlatMap for a thread-safe function, on as many elements at once as the cores and the memory allow."""
    return _apply(elements, name, beam.ParDo(_Overlapped(work, memory, limits)))


def apply_function(elements: beam.PCollection, name: str, work: Callable[..., Iterable[Any]], *given: Any) -> Outputs:
    return _apply(elements, name, beam.ParDo(_Call(work, given)))


def _apply(elements: beam.PCollection, name: str, transform: beam.ParDo) -> Outputs:
    outputs = elements | name >> transform.with_outputs(_FAILURES, main="elements")
    return Outputs(outputs.elements, outputs[_FAILURES])


def _stretch_of_source(ref: ClipRef) -> str:
    """Clips that are read from one file stay together, so that few workers fetch it."""
    return f"{ref.source_id} {ref.start // _SECONDS_KEPT_TOGETHER}"


def _routed(output: Any) -> Any:
    return TaggedOutput(_FAILURES, output) if isinstance(output, Failure) else output


def _routed_at_the_end(output: Any) -> Any:
    """What leaves at the end of a bundle has no element to take its window from."""
    windowed = GlobalWindows.windowed_value(output)
    return TaggedOutput(_FAILURES, windowed) if isinstance(output, Failure) else windowed


class _Call(beam.DoFn):
    """Given a lambda, Beam would spend a tenth of a second inferring a type from all the code behind it."""

    def __init__(self, work: Callable[..., Iterable[Any]], given: tuple[Any, ...]) -> None:
        self._work = work
        self._given = given

    def process(self, element: Any) -> Iterator[Any]:
        yield from map(_routed, self._work(element, *self._given))


class _RunChain(beam.DoFn):
    def __init__(self, chain: Sequence[CachedStage], limits: ResourceSettings) -> None:
        self._chain = chain
        self._limits = limits

    def start_bundle(self) -> None:
        resources.limit(self._limits.cores, self._limits.memory_gb)
        self._scheduler = Scheduler(self._chain)

    def process(self, element: Any) -> Iterator[Any]:
        unit = in_time_order(element[1]) if self._chain[0].stage.whole_source else [element]
        yield from map(_routed, self._scheduler.add(unit))

    def finish_bundle(self) -> Iterator[Any]:
        yield from map(_routed_at_the_end, self._scheduler.finish())


class _Overlapped(beam.DoFn):
    def __init__(self, work: Callable[[Any], list[Any]], memory: Memory, limits: ResourceSettings) -> None:
        self._work = work
        self._memory = memory
        self._limits = limits

    def start_bundle(self) -> None:
        resources.limit(self._limits.cores, self._limits.memory_gb)
        self._in_flight = InFlight(self._work, model_cache.batches_at_once(self._memory))

    def process(self, element: Any) -> Iterator[Any]:
        for outputs in self._in_flight.add(element):
            yield from map(_routed, outputs)

    def finish_bundle(self) -> Iterator[Any]:
        for outputs in self._in_flight.finish():
            yield from map(_routed_at_the_end, outputs)
