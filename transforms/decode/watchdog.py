"""Ends a program that has stopped making progress."""

import contextlib
import math
import subprocess
import threading
import time
from collections.abc import Iterator


class Watchdog(threading.Thread):
    def __init__(self, process: subprocess.Popen[bytes], patience: float) -> None:
        super().__init__(daemon=True)
        self._process, self._patience, self._done = process, patience, threading.Event()
        self.fired = False
        self.feed()

    def feed(self) -> None:
        self._deadline = time.monotonic() + self._patience

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """While the program waits for its reader."""
        self._deadline = math.inf
        try:
            yield
        finally:
            self.feed()

    def run(self) -> None:
        while not self._done.wait(min(self._deadline - time.monotonic(), self._patience)):
            if time.monotonic() >= self._deadline:
                self.fired = True
                self._process.kill()
                return

    def __enter__(self) -> "Watchdog":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._process.kill()
