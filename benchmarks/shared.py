"""Where a benchmark may write, and how it times and prints."""

import contextlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil

from gift.runtime.user_cache import cache_root


def scratch(name: str) -> Path:
    folder = cache_root() / "benchmarks" / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def timed(command: list) -> float:
    began = time.monotonic()
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr[-3000:]}")
    return time.monotonic() - began


class Measured(NamedTuple):
    """`gigabytes` is the most that the process and its children held at once."""

    seconds: float
    gigabytes: float
    output: str


def measured(command: list, **options: object) -> Measured:
    began, peak = time.monotonic(), 0
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        with psutil.Popen(list(map(str, command)), stdout=output, stderr=errors, **options) as process:
            while process.poll() is None:
                with contextlib.suppress(psutil.Error):
                    peak = max(peak, sum(own.memory_info().rss for own in (process, *process.children(recursive=True))))
                time.sleep(0.2)
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{errors.read()[-3000:]}")
        return Measured(time.monotonic() - began, peak / 1e9, output.read())


def timed_build(source: object, out: Path, *options: object) -> float:
    return timed([sys.executable, "-m", "gift", "build", source, "--out", out, *options])


def print_table(rows: list[dict]) -> None:
    print("\n| " + " | ".join(rows[0]) + " |\n|" + "---|" * len(rows[0]))
    for row in rows:
        print("| " + " | ".join(f"{v:.3f}" if isinstance(v, float) else str(v) for v in row.values()) + " |")
