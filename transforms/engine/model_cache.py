"""Keeps a worker's models loaded while they fit its memory budget. The least recently used go first."""

import contextlib
import ctypes
import gc
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from gift.runtime import resources
from gift.transforms.engine.stage import Memory

PROCESS_GB = 1.0  # Python, Beam and torch, before any model.


@dataclass
class _Loaded:
    models: Any
    idle_gb: float
    busy_gb: float
    users: int = 0

    @property
    def gigabytes(self) -> float:
        return self.busy_gb if self.users else self.idle_gb


_changed = threading.Condition()
_loaded: dict[str, _Loaded] = {}  # In order of last use.


def least_gb(memory: Memory) -> float:
    """What a worker takes with this stage alone, one batch at a time."""
    return PROCESS_GB + memory.models + memory.batch


def batches_at_once(memory: Memory) -> int:
    """At least one: a stage that is over the budget runs alone."""
    room = resources.memory_budget_gb() - PROCESS_GB - memory.models
    return max(1, min(resources.cores(), int(room / memory.batch)))


@contextlib.contextmanager
def using(key: str, load: Callable[[], Any], memory: Memory, busy_gb: float, *, shared: bool) -> Iterator[Any]:
    """`busy_gb` is the models with all their batches in flight. Threads take turns, unless the models are `shared`."""
    with _changed:
        _changed.wait_for(lambda: _may_enter(key, busy_gb, shared))
        _make_room(key, busy_gb)
        if key not in _loaded:
            _loaded[key] = _Loaded(load(), memory.models, busy_gb)
            if memory.models:
                _return_memory()
        entry = _loaded[key] = _loaded.pop(key)
        entry.users += 1
    try:
        yield entry.models
    finally:
        with _changed:
            entry.users -= 1
            _changed.notify_all()


def release() -> None:
    with _changed:
        held = sum(entry.idle_gb for entry in _loaded.values())
        _loaded.clear()
    if held:
        _return_memory()


def _fits(gigabytes: float) -> bool:
    return PROCESS_GB + gigabytes <= resources.memory_budget_gb()


def _may_enter(key: str, busy_gb: float, shared: bool) -> bool:
    if key in _loaded and _loaded[key].users:
        return shared
    busy = [entry.busy_gb for entry in _loaded.values() if entry.users]
    return not busy or _fits(sum(busy) + busy_gb)


def _make_room(key: str, busy_gb: float) -> None:
    idle = [other for other, entry in _loaded.items() if other != key and not entry.users]
    freed = 0.0
    for other in idle:
        if _fits(busy_gb + sum(entry.gigabytes for name, entry in _loaded.items() if name != key)):
            break
        freed += _loaded.pop(other).idle_gb
    if freed:
        _return_memory()


def _return_memory() -> None:
    gc.collect()
    with contextlib.suppress(OSError, AttributeError):  # Only glibc has it, and only glibc needs it.
        ctypes.CDLL("libc.so.6").malloc_trim(0)
