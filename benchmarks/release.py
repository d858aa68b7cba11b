"""An earlier release, from this repository's history, to be run beside the present code on the same libraries."""

import io
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

from benchmarks.shared import scratch
from gift.runtime.ffmpeg import program

LAST_RELEASE = "4b6b8fe"
_ROOMS = ("pipelines", "transforms", "schemas", "model", "runtime")


def release_command(commit: str = LAST_RELEASE) -> list[str]:
    """What stands for `gift` in a command line."""
    folder = scratch("releases") / commit
    shutil.rmtree(folder, ignore_errors=True)
    archive = subprocess.check_output(["git", "archive", commit], cwd=Path(__file__).parents[1])
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    for room in _ROOMS:  # As setup.py installs them.
        if (folder / room).exists():
            (folder / room).rename(folder / "gift" / room)
    return [
        "env",
        f"GIFT_FFMPEG={Path(program('ffmpeg')).parent}",
        f"PYTHONPATH={folder}",
        "PYTHONSAFEPATH=1",
        sys.executable,
        "-m",
        "gift",
    ]
