"""The one cache: a stage bound to a work store. It is callable without Beam.

A key covers the content of the stage's inputs, so a stage that is run again and gives the same result leaves
the stages after it cached.
"""

import operator
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

from msgspec.structs import replace

from gift.runtime import resources
from gift.runtime.devices import processor
from gift.runtime.errors import GiftError, SetupError
from gift.runtime.hashing import digest
from gift.transforms.clip import input_stamp
from gift.transforms.elements import ClipRef
from gift.transforms.engine import counters, model_cache, processes
from gift.transforms.engine.stage import Stage
from gift.transforms.engine.store import Entry, Store, source_folder

# What is cached, and fails, as one: a clip, or all the clips of a source.
Unit = Sequence[ClipRef]


class CachedStage:
    def __init__(self, stage: Stage, store: Store) -> None:
        self.stage = stage
        self.store = store
        self.revisions = stage.revisions()
        self.loading_seconds = 0.0
        self._code = stage.code()
        self._identity = digest(stage.name, stage.settings, self.revisions, self._code)
        self._models_key = digest(self._identity, store.root) if stage.holds_store else self._identity

    def __call__(self, ref: ClipRef) -> ClipRef:
        return (self.look_up([ref]) or self.compute([[ref]]))[0]

    def concurrency(self) -> int:
        """How many batches run at once, within the cores and the memory budget."""
        if not self.stage.thread_safe:
            return 1
        return self.stage.at_once or model_cache.batches_at_once(self.stage.memory)

    def look_up(self, unit: Unit) -> list[ClipRef] | None:
        entries = []
        for name in self._names(unit):
            if (entry := self.store.entry(name)) is None:
                return None
            entries.append(entry)
        counters.cache_hit(self.stage.name, len(unit))
        return self._finished(unit, entries)

    def compute(self, batch: Sequence[Unit]) -> list[ClipRef]:
        refs = [ref for unit in batch for ref in unit]
        names = [name for unit in batch for name in self._names(unit)]
        with counters.working(self.stage.name, len(refs)):
            results = self._placed()(self._results, refs)
            # The processor is recorded and is not in the key, so that a work folder serves on another machine.
            engine = f"{self._backend()}, on {processor()}" if self.stage.backend else ""
            entries = [
                self.store.put(name if self.stage.lasts(result) else f"{name}-provisional", result, engine)
                for name, result in zip(names, results, strict=True)
            ]
        return self._finished(refs, entries)

    def _placed(self) -> Callable[..., Sequence[object]]:
        stage = self.stage
        if stage.stays_on_cpu:
            return processes.on_a_core
        return processes.on_a_gpu if stage.backend and stage.thread_safe and not stage.holds_store else operator.call

    def _backend(self) -> str | None:
        return self.stage.backend.describe() if self.stage.backend else None

    def _names(self, unit: Unit) -> list[str]:
        stage = self.stage
        inputs = [
            (ref.clip_id, {need: input_stamp(ref, need) for need in stage.needs}, stage.inputs(ref)) for ref in unit
        ]
        key = digest(self._identity, self._backend(), inputs)
        return [f"{source_folder(ref.source_id)}/{stage.name}-{digest(key, ref.clip_id)}" for ref in unit]

    def _results(self, refs: Sequence[ClipRef]) -> Sequence[object]:
        stage = self.stage
        clips = [stage.view(ref, self.store) for ref in refs]
        known = [stage.without_models(clip) for clip in clips]
        if all(result is not None for result in known):
            return known
        if stage.whole_source:
            known = [None] * len(clips)
        waiting = [at for at, result in enumerate(known) if result is None]
        with model_cache.using(self._models_key, self._load, stage.memory, shared=stage.thread_safe) as models:
            computed = stage.run_batch([clips[at] for at in waiting], models)
        for at, result in zip(waiting, computed, strict=True):
            known[at] = result
        return known

    def _load(self) -> Any:
        stage = self.stage
        if (found := stage.revisions()) != self.revisions:
            raise SetupError(f"This worker has {found}, but the run began with {self.revisions}. Pin NAME@REVISION.")
        if stage.code() != self._code:
            raise SetupError(f"This worker's code for {stage.name} is not the launcher's. Install one gift on both.")
        if stage.memory.models + model_cache.PROCESS_GB > (total := resources.machine_memory_gb()):
            raise SetupError(f"The models of {stage.name} do not fit in this machine's {total:.1f} GB of memory.")
        began = time.monotonic()
        try:
            models = stage.load()
        except (GiftError, MemoryError):
            raise
        except Exception as error:  # Whatever it is, it would recur on every clip.
            raise SetupError(f"Could not load the models of {stage.name}: {error!r}") from error
        self.loading_seconds += time.monotonic() - began
        if torch := sys.modules.get("torch"):
            torch.set_num_threads(resources.cores())
        return models

    def _finished(self, refs: Sequence[ClipRef], entries: Sequence[Entry]) -> list[ClipRef]:
        name = self.stage.name
        counters.count(name, "clips", len(refs))
        for ref in refs:
            counters.count(name, "media_ms", 1000 * ref.seconds)
        given = self.stage.amends or name
        return [replace(ref, results=ref.results | {given: entry}) for ref, entry in zip(refs, entries, strict=True)]
