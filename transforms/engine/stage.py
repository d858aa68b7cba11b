"""A per-clip stage, and the Beam transform that caches, counts and guards it."""

import functools
import time
from typing import Any, ClassVar

import apache_beam as beam
from msgspec.structs import replace

from gift.runtime.errors import GiftError, SetupError
from gift.runtime.hashing import digest
from gift.transforms.clip import ClipView
from gift.transforms.elements import ClipRef
from gift.transforms.engine import counters, model_cache
from gift.transforms.engine.batching import Overlapped
from gift.transforms.engine.store import Store, source_folder


class Stage:
    """Subclasses say what they need, what they load and what they compute.

    Raise `version` with any change that alters the result: it is part of the cache key.
    """

    name: ClassVar[str]
    version: ClassVar[int] = 1
    needs: tuple[str, ...] = ("decode",)
    holds_models: bool = True  # Such stages take turns in memory, and ask for a GPU where the runner has them.
    thread_safe: bool = False  # Then a worker runs it on several clips at once.

    def __init__(self, settings: Any = None) -> None:
        self.settings = settings

    def revisions(self) -> dict[str, str]:
        """Each model's revision by its role. Asking fetches the model."""
        return {}

    def inputs(self, ref: ClipRef) -> object:
        """What the result depends on, besides settings, revisions and the results in `needs`."""
        return None

    def load(self) -> Any:
        """The models that `run` is given. Called once a worker, and only when there is work."""
        return None

    def without_models(self, clip: ClipView) -> object | None:
        """The result, where it is known without loading anything: a silent clip has no words."""
        return None

    def run(self, clip: ClipView, models: Any) -> object:
        raise NotImplementedError


class CachedStage:
    """A stage bound to a work store; callable without Beam."""

    def __init__(self, stage: Stage, store: Store) -> None:
        self.stage, self._store = stage, store
        self.revisions, self.loading_seconds = stage.revisions(), 0.0
        self.key = digest(stage.name, stage.version, stage.settings, self.revisions)

    def __call__(self, ref: ClipRef) -> ClipRef:
        stage = self.stage
        key = digest(self.key, [ref.results.get(name) for name in stage.needs], stage.inputs(ref))
        name = f"{source_folder(ref.source_id)}/{stage.name}-{key}"
        if self._store.has(name):
            counters.cache_hit(stage.name)
        else:
            with counters.working(stage.name):
                self._store.put(name, self._compute(ClipView(ref, self._store)))
        counters.count(stage.name, "clips")
        counters.count(stage.name, "media_ms", 1000 * ref.seconds)
        return replace(ref, results=ref.results | {stage.name: name})

    def _compute(self, clip: ClipView) -> object:
        if (known := self.stage.without_models(clip)) is not None:
            return known
        if not self.stage.holds_models:
            return self.stage.run(clip, self._light_helper)
        with model_cache.using(self.key, self._load, shared=self.stage.thread_safe) as models:
            return self.stage.run(clip, models)

    @functools.cached_property
    def _light_helper(self) -> Any:
        return self.stage.load()

    def _load(self) -> Any:
        if (found := self.stage.revisions()) != self.revisions:
            raise SetupError(f"This worker has {found}, but the run began with {self.revisions}. Pin NAME@REVISION.")
        try:
            began, models = time.monotonic(), self.stage.load()
            self.loading_seconds += time.monotonic() - began
            return models
        except GiftError:
            raise
        except Exception as error:  # Whatever it is, it would recur on every clip.
            raise SetupError(f"Could not load the models of {self.stage.name}: {error!r}") from error


class RunStage(beam.PTransform):
    """ClipRefs in; ClipRefs with one more result, and failures, out."""

    def __init__(self, stage: CachedStage) -> None:
        super().__init__(stage.stage.name)
        self._stage = stage

    def expand(self, refs: beam.PCollection) -> Any:
        work = functools.partial(_run_guarded, stage=self._stage)
        each = beam.ParDo(Overlapped(work)) if self._stage.stage.thread_safe else beam.FlatMap(work)
        return refs | each.with_outputs(counters.FAILURES, main="refs")


def _run_guarded(ref: ClipRef, stage: CachedStage) -> list[Any]:
    where = f"clip {ref.start:.1f}-{ref.end:.1f} s: "
    return counters.guarded(ref.uri, stage.stage.name, lambda: [stage(ref)], where)
