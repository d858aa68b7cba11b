"""Keeps loaded models in a worker, and frees one stage's before loading the next."""

import contextlib
import ctypes
import gc
import threading
from collections.abc import Callable, Iterator
from typing import Any

_changed = threading.Condition()
_loaded: dict[str, Any] = {}
_users = 0


@contextlib.contextmanager
def using(key: str, load: Callable[[], Any], *, shared: bool = False) -> Iterator[Any]:
    """Threads take turns, unless the models can be `shared`."""
    global _users
    with _changed:
        _changed.wait_for(lambda: not _users or (shared and key in _loaded))
        if key not in _loaded:
            release()
            _loaded[key] = load()
            _return_memory()
        _users, models = _users + 1, _loaded[key]
    try:
        yield models
    finally:
        with _changed:
            _users -= 1
            _changed.notify_all()


def release() -> None:
    with _changed:
        if _loaded:
            _loaded.clear()
            _return_memory()


def _return_memory() -> None:
    gc.collect()
    with contextlib.suppress(OSError, AttributeError):  # Only glibc has it, and only glibc needs it.
        ctypes.CDLL("libc.so.6").malloc_trim(0)
