"""A source as a local file. Clips that read one file of a bucket in turn, or at once, share one copy."""

import contextlib
import threading
from collections.abc import Iterator
from pathlib import Path

from gift.runtime import storage
from gift.transforms.ingest.frame_folders import local_media
from gift.transforms.ingest.unreadable import reading


def fetch_source(uri: str, stack: contextlib.ExitStack) -> Path:
    """A copy of a file in a bucket lasts until `stack` closes."""
    with reading(uri):
        path = stack.enter_context(local_media(uri))
        path.open("rb").close()  # ffmpeg would call a vanished file a damaged one.
    return path


class _Copy:
    """Its file goes when nothing refers to it."""

    def __init__(self, uri: str) -> None:
        self._stack = contextlib.ExitStack()
        self.path = fetch_source(uri, self._stack)

    def __del__(self) -> None:
        self._stack.close()


_lock = threading.Lock()
_latest: dict[str, _Copy] = {}


@contextlib.contextmanager
def source_file(source_id: str, uri: str) -> Iterator[Path]:
    with _lock:
        if source_id not in _latest or storage.is_local(uri):
            _latest.clear()
            _latest[source_id] = _Copy(uri)
        copy = _latest[source_id]
    yield copy.path
