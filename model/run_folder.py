"""The names that gift writes in a run's folder, and the check that they are its to write."""

import contextlib
import fcntl
import os
from collections.abc import Iterator
from pathlib import Path

from gift.model import checkpoint
from gift.runtime.errors import SetupError, UsageError

CACHE = "cache"
FEATURES = "features-{}.sqlite"  # Within CACHE.
TENSORBOARD = "tensorboard"
LOSSES_PICTURE = "losses.png"
EVALUATION = "evaluation.json"
EVALUATION_PICTURE = "evaluation.png"
ANSWER_PICTURE = "answer.png"
_LOCK = ".lock"
_FILES = (checkpoint.PARTIAL_FILE, LOSSES_PICTURE, EVALUATION, EVALUATION_PICTURE, ANSWER_PICTURE)


def check_is_ours(run: Path) -> None:
    """Refuses a folder that is no run, and holds something that training, evaluating or asking would write over."""
    for folder in (run, run / CACHE, run / TENSORBOARD):
        if os.path.lexists(folder) and not folder.is_dir():
            raise UsageError(f"{folder} is not a folder. Move it away, or train into a new folder.")
    # Listed first, since another process of this same run may start writing at any moment.
    taken = [name for name in _FILES if os.path.lexists(run / name)]
    if os.path.lexists(run / checkpoint.FILE):
        checkpoint.read_state(run)  # It refuses another program's file.
    elif taken and not _has_begun(run):
        raise UsageError(
            f"{run} is not a gift run, and holds {', '.join(taken)}, which a run would write. "
            "Move that away, or train into a new folder."
        )


@contextlib.contextmanager
def locked(run: Path) -> Iterator[None]:
    with (run / _LOCK).open("a") as lock:  # Never truncated, in case the file is someone else's.
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise SetupError(f"Another process is training in {run}.") from None
        yield


def _has_begun(run: Path) -> bool:
    """The database is the first thing that a run writes, long before its first checkpoint."""
    return any((run / CACHE).glob(FEATURES.format("[0-9a-f]" * 16)))
