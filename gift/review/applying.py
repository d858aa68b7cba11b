"""Runs `gift shard` for the review page, in a process of its own so that the page still answers."""

import subprocess
import sys
import threading


class Applying:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._thread = threading.Thread()
        self._outcome = {"failed": False, "said": ""}

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def start(self) -> None:
        if not self.is_running:
            self._thread = threading.Thread(target=self._run, daemon=True)
            self._thread.start()

    def state(self) -> dict[str, object]:
        return {"running": self.is_running, **self._outcome}

    def _run(self) -> None:
        command = [sys.executable, "-P", "-m", "gift", "shard", f"--out={self._folder}"]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        lines = done.stderr.splitlines()[-1:] if done.returncode else done.stdout.splitlines()[:-1]
        self._outcome = {"failed": bool(done.returncode), "said": "\n".join(lines)}
