"""Keeps two runs out of one output folder, on storage that has no locks.

A run writes its own lease and then lists the others. Of two that start together at least one sees the other, and
stops. A lease lapses when its process is gone from this machine, or when it has not been renewed for a while.
"""

import contextlib
import os
import re
import socket
import threading
import time
import uuid
from collections.abc import Callable, Iterator

from msgspec import Struct

from gift.runtime import storage
from gift.runtime.errors import GiftError, SetupError
from gift.transforms.engine.store import Store

_RENEWAL, _LAPSE = 30.0, 300.0


class _Lease(Struct):
    host: str
    pid: int
    began: str
    renewed: float


@contextlib.contextmanager
def leased(store: Store) -> Iterator[Callable[[], None]]:
    """Gives a function to call before publishing, which fails if another run has taken over meanwhile."""
    name, done = f"leases/{uuid.uuid4().hex}", threading.Event()

    def renew() -> None:
        store.put(name, _Lease(socket.gethostname(), os.getpid(), _start_of(os.getpid()), time.time()))

    def confirm() -> None:
        renew()
        for file in storage.walk(store.uri("leases")):
            other = file.path.removeprefix(f"{store.root}/")
            if other != name and re.fullmatch("leases/[0-9a-f]{32}", other) and (lease := store.find(other, _Lease)):
                if _is_live(lease):
                    raise SetupError(
                        f"Another run (process {lease.pid} on {lease.host}) is using {store.root}. "
                        f"Wait for it; if it has died, its hold ends within {_LAPSE / 60:.0f} minutes."
                    )
                storage.delete([file.path])

    def keep_renewing() -> None:
        while not done.wait(_RENEWAL):
            with contextlib.suppress(GiftError):  # The run itself meets the same trouble, and reports it.
                renew()

    renewer = threading.Thread(target=keep_renewing, daemon=True)
    renewer.start()
    try:
        confirm()
        yield confirm
    finally:
        done.set()
        renewer.join()
        with contextlib.suppress(GiftError, OSError):
            storage.delete([store.uri(name)])


def _is_live(lease: _Lease) -> bool:
    if lease.host == socket.gethostname() and lease.began:
        return _start_of(lease.pid) == lease.began
    return time.time() - lease.renewed < _LAPSE


def _start_of(pid: int) -> str:
    """Tells a process from a later one with the same id. Empty if it has ended."""
    import psutil

    try:
        process = psutil.Process(pid)
        return "" if process.status() == psutil.STATUS_ZOMBIE else f"{process.create_time() - psutil.boot_time():.1f}"
    except psutil.Error:
        return ""
