"""The per-user folder that holds converted models, fetched programs and the demo corpus."""

import fcntl
import os
import shutil
from collections.abc import Callable
from pathlib import Path


def cache_root() -> Path:
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "gift"
    return Path(os.environ.get("GIFT_CACHE") or default)


def cached_folder(name: str, fill: Callable[[Path], object]) -> Path:
    """The folder `name`, filled once. A fill that was cut short starts over."""
    folder = cache_root() / name
    finished = folder / ".finished"
    if not finished.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with open(f"{folder}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not finished.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                fill(folder)
                finished.touch()
    return folder
