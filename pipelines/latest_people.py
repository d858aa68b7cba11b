"""Points to the people that the latest run linked, as the cache also holds those of every earlier setting.

Only a run that stops before the shards leaves such pointers. The launcher names the run, and the people stage
leaves each source's clips under that name, in the source's own folder.
"""

from collections.abc import Sequence

from msgspec import Struct

from gift.pipelines.plan import Plan
from gift.pipelines.settings import Settings
from gift.runtime import storage
from gift.runtime.hashing import digest
from gift.transforms.elements import ClipRef
from gift.transforms.engine.cache import CachedStage, Unit
from gift.transforms.engine.store import Store, source_folder

_ENTRY = "latest-people"


class _Run(Struct, frozen=True):
    run: str
    plan_key: str


class _Clips(Struct, frozen=True):
    run: str
    refs: list[ClipRef]


class NotedPeople(CachedStage):
    """The people stage, which notes a source's clips whether their results were computed or cached."""

    def __init__(self, people: CachedStage, run: str) -> None:
        super().__init__(people.stage, people.store)
        self._run = run

    def look_up(self, unit: Unit) -> list[ClipRef] | None:
        refs = super().look_up(unit)
        return self._noted(refs) if refs else None

    def compute(self, batch: Sequence[Unit]) -> list[ClipRef]:
        return self._noted(super().compute(batch))  # A whole-source stage's batch is one source.

    def _noted(self, refs: list[ClipRef]) -> list[ClipRef]:
        self.store.put(f"{source_folder(refs[0].source_id)}/{_ENTRY}", _Clips(self._run, refs))
        return refs


def settings_key(settings: Settings) -> str:
    """Of all the settings that a source's people depend on."""
    return digest(settings.decode, settings.transcribe, settings.people, settings.perceive.faces)


def with_noted_people(stages: Sequence[CachedStage], plan: Plan, run: str, store: Store) -> list[CachedStage]:
    """Where the stages reach `people`, this run becomes the latest."""
    if any(cached.stage.name == "people" for cached in stages):
        store.put(_ENTRY, _Run(run, _plan_key(plan)))
    return [NotedPeople(cached, run) if cached.stage.name == "people" else cached for cached in stages]


def clear_latest_run(store: Store) -> None:
    """New shards are newer than any run before them."""
    storage.delete([store.uri(_ENTRY)])


def latest_clips(source_id: str, plan: Plan, store: Store) -> list[ClipRef]:
    """Empty unless the latest run had this plan, and linked this source's people."""
    latest = store.find(_ENTRY, _Run)
    if latest is None or latest.plan_key != _plan_key(plan):
        return []
    clips = store.find(f"{source_folder(source_id)}/{_ENTRY}", _Clips)
    return clips.refs if clips and clips.run == latest.run else []


def _plan_key(plan: Plan) -> str:
    return digest(plan.source, settings_key(plan.settings))
