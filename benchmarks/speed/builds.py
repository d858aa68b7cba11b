"""The builds that are timed, and their floor."""

import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.shared import Measured, measured, scratch

_PERCEIVERS = ("faces", "voice", "words", "sounds", "scene")
SAME_WORK = ["--until", "score", "--set", "questions.made=false"]
SAME_WORK += [word for name in _PERCEIVERS for word in ("--set", f"perceive.{name}.enabled=false")]


def fresh_folder(name: str) -> Path:
    shutil.rmtree(out := scratch("speed") / name, ignore_errors=True)
    return out


def cold_build(gift: list[str], source: object, *options: object, name: str = "out") -> Measured:
    return measured([*gift, "build", source, "--out", fresh_folder(name), "--json", *options])


def floor_seconds(source: Path, *options: object) -> float:
    command = [sys.executable, "-m", "benchmarks.speed.floor", source, "--out", fresh_folder("out"), *options]
    return float(subprocess.check_output(command, stderr=subprocess.DEVNULL).split()[-1])
