"""The per-user folder that holds converted models, fetched programs and the demo corpus."""

import contextlib
import fcntl
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from pathlib import Path

from gift.runtime.errors import SetupError

_FINISHED = ".finished"
_may_fetch = ContextVar("may_fetch", default=True)


class NotFetched(SetupError):
    pass


@contextlib.contextmanager
def without_fetching() -> Iterator[None]:
    """Within it, whatever would be downloaded raises NotFetched instead."""
    token = _may_fetch.set(False)
    try:
        yield
    finally:
        _may_fetch.reset(token)


def begin_fetch(name: str) -> None:
    if not _may_fetch.get():
        raise NotFetched(name)
    print(f"Fetching {name}", file=sys.stderr)


def cache_root() -> Path:
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "gift"
    return Path(os.environ.get("GIFT_CACHE") or default)


def is_cached(name: str) -> bool:
    return (cache_root() / name / _FINISHED).exists()


def cached_folder(name: str, fill: Callable[[Path], object]) -> Path:
    """The folder `name`, filled once. A fill that was cut short starts over."""
    folder = cache_root() / name
    if not is_cached(name):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with open(f"{folder}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not is_cached(name):
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                fill(folder)
                (folder / _FINISHED).touch()
    return folder
