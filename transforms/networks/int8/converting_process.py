"""The process that converts models. It imports torch once for all of them, and its memory goes back when it idles."""

import atexit
import functools
import gc
import os
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor

from gift.runtime import allocator

_IDLE_SECONDS = 30
_in_turn = threading.Lock()


def call_apart(convert: Callable[..., None], *arguments: object) -> None:
    with _in_turn:
        try:
            executor = _executor(frozenset(os.environ.items()), os.getcwd())
            executor.submit(_call, convert, arguments).result()
        except BrokenExecutor as error:
            _executor.cache_clear()
            raise MemoryError("the conversion was killed, most likely for lack of memory") from error


@functools.lru_cache(1)
def _executor(*_what_it_inherits: object) -> Executor:
    from loky import ProcessPoolExecutor

    atexit.register(_executor.cache_clear)  # It must go while the modules that it uses are still there.
    return ProcessPoolExecutor(1, timeout=_IDLE_SECONDS, env={"GIFT_DEVICE": "cpu"})


def _call(convert: Callable[..., None], arguments: tuple[object, ...]) -> None:
    convert(*arguments)
    gc.collect()
    allocator.trim()
