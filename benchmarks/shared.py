"""Where a benchmark may write, and how it times and prints."""

import subprocess
import sys
import time
from pathlib import Path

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


def timed_build(source: object, out: Path, *options: object) -> float:
    return timed([sys.executable, "-m", "gift", "build", source, "--out", out, *options])


def print_table(rows: list[dict]) -> None:
    print("\n| " + " | ".join(rows[0]) + " |\n|" + "---|" * len(rows[0]))
    for row in rows:
        print("| " + " | ".join(f"{v:.3f}" if isinstance(v, float) else str(v) for v in row.values()) + " |")
