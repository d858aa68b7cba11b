"""Keeps a worker's models loaded while they fit its memory budget. The least recently used go first."""

import contextlib
import gc
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from gift.runtime import allocator, resources
from gift.transforms.engine.stage import Memory

PROCESS_GB = 1.0  # Python, Beam and the libraries, before any model.


@dataclass
class _Loaded:
    memory: Memory
    models: Any = None
    is_loaded: bool = False
    loading: threading.Lock = field(default_factory=threading.Lock)
    users: int = 0

    @property
    def gigabytes(self) -> float:
        return self.memory.models + self.users * self.memory.batch


_changed = threading.Condition()
_loaded: dict[str, _Loaded] = {}  # In order of last use.


def least_gb(memory: Memory) -> float:
    """What a worker takes with this stage alone, one batch at a time."""
    return PROCESS_GB + memory.models + memory.batch


def batches_at_once(memory: Memory) -> int:
    """At least one: a stage that is over the budget runs alone."""
    room = resources.memory_budget_gb() - PROCESS_GB - memory.models
    return max(1, min(resources.cores(), int(room / memory.batch)))


def fit_together(memories: Sequence[Memory]) -> bool:
    """Whether these stages can all stay loaded, with the largest batch on every core."""
    return _fits(sum(own.models for own in memories) + resources.cores() * max(own.batch for own in memories))


@contextlib.contextmanager
def using(key: str, load: Callable[[], Any], memory: Memory, *, shared: bool) -> Iterator[Any]:
    """The models, for one batch. Threads take turns, unless the models are `shared`."""
    with _changed:
        _changed.wait_for(lambda: _may_enter(key, memory, shared))
        entry = _loaded[key] = _loaded.pop(key, _Loaded(memory))
        entry.users += 1
        _make_room()
    try:
        with entry.loading:  # Its own lock, so that other stages go on meanwhile.
            if not entry.is_loaded:
                entry.models, entry.is_loaded = load(), True
                if memory.models:
                    allocator.trim()
        yield entry.models
    finally:
        with _changed:
            entry.users -= 1
            _changed.notify_all()


def release() -> None:
    with _changed:
        held = sum(entry.memory.models for entry in _loaded.values())
        _loaded.clear()
    if held:
        _return_memory()


def _fits(gigabytes: float) -> bool:
    return PROCESS_GB + gigabytes <= resources.memory_budget_gb()


def _may_enter(key: str, memory: Memory, shared: bool) -> bool:
    if key in _loaded and _loaded[key].users:
        return shared
    busy = [entry.gigabytes for entry in _loaded.values() if entry.users]
    return not busy or _fits(sum(busy) + memory.models + memory.batch)


def _make_room() -> None:
    freed = 0.0
    for key in [key for key, entry in _loaded.items() if not entry.users]:
        if _fits(sum(entry.gigabytes for entry in _loaded.values())):
            break
        freed += _loaded.pop(key).memory.models
    if freed:
        _return_memory()


def _return_memory() -> None:
    gc.collect()
    allocator.trim()
