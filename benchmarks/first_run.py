"""From a clone to the demo dataset, with every cache empty: `python -m benchmarks.first_run [COMMIT...]`.

With `ways`, it builds with other settings.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.release import LAST_RELEASE
from benchmarks.shared import measured, print_table, scratch

_WAYS = [
    "--set transcribe.model=openai/whisper-base --set perceive.voice.enabled=false",
    "--set perceive.sounds.enabled=false",
    "--set embed.exact=true",
]


def gigabytes(*folders: Path) -> float:
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    return sum(path.stat().st_size for path in files) / 1e9


def first_run(commit: str, options: str = "") -> dict[str, object]:
    home = scratch("first-run")
    clone, cache = home / "clone", home / "cache"
    subprocess.run(["git", "clone", "--quiet", Path(__file__).parents[1], clone], check=True)
    subprocess.run(["git", "checkout", "--quiet", commit], cwd=clone, check=True)
    inherited = {
        name: value for name, value in os.environ.items() if name not in ("HF_HOME", "GIFT_CACHE", "GIFT_FFMPEG")
    }
    environment = inherited | {"XDG_CACHE_HOME": str(cache)}
    try:
        install = measured(["make", "dataset", "ARGS=--help"], cwd=clone, env=environment)
        build = measured(["make", "dataset", f"ARGS={options}"], cwd=clone, env=environment)
        return {
            "build": options or commit,
            "installed GB": gigabytes(clone / ".venv"),
            "fetched models GB": gigabytes(cache / "huggingface"),
            "converted models GB": gigabytes(cache / "gift" / "onnx"),
            "seconds to install": round(install.seconds),
            "seconds to the dataset": round(install.seconds + build.seconds),
            "peak GB": build.gigabytes,
        }
    finally:
        shutil.rmtree(home)


if __name__ == "__main__":
    if sys.argv[1:] == ["ways"]:
        print_table([first_run("HEAD", options) for options in _WAYS])
    else:
        print_table([first_run(commit) for commit in sys.argv[1:] or [LAST_RELEASE, "HEAD"]])
