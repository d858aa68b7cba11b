"""Keeps loaded models in a worker, and frees one stage's before loading the next."""

import contextlib
import ctypes
import gc
import threading
from collections.abc import Callable, Iterator
from typing import Any

_lock = threading.RLock()
_loaded: dict[str, Any] = {}


@contextlib.contextmanager
def using(key: str, load: Callable[[], Any]) -> Iterator[Any]:
    """Threads take turns: a model already uses every core, and some cannot be shared."""
    with _lock:
        if key not in _loaded:
            release()
            _loaded[key] = load()
            _return_memory()
        yield _loaded[key]


def release() -> None:
    with _lock:
        if _loaded:
            _loaded.clear()
            _return_memory()


def _return_memory() -> None:
    gc.collect()
    with contextlib.suppress(OSError, AttributeError):  # Only glibc has it, and only glibc needs it.
        ctypes.CDLL("libc.so.6").malloc_trim(0)
