"""A cold build against the last release's, and against an unchanged rerun: `python -m benchmarks.rerun [SOURCE...]`.

Each builds the demo first, so that its models are fetched and converted. The datasets are left for reading.
"""

import json
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.release import release_command
from benchmarks.shared import print_table, scratch, timed
from tests.shared_data import MEDIA

_RERUNS = 3


def cold_build(gift: list[str], source: object, out: Path) -> tuple[float, dict[str, float]]:
    """Its seconds in all, and each stage's for a minute of media. They include loading its models."""
    shutil.rmtree(out, ignore_errors=True)
    began = time.monotonic()
    stages = json.loads(subprocess.check_output([*gift, "build", str(source), "--out", out, "--json"]))["stages"]
    media_ms = stages["decode"]["media_ms"]
    return time.monotonic() - began, {name: 60 * own.get("work_ms", 0) / media_ms for name, own in stages.items()}


if __name__ == "__main__":
    release, present, folder = release_command(), [sys.executable, "-m", "gift"], scratch("rerun")
    for gift in (release, present):
        cold_build(gift, "demo:", folder / "warm-up")
    rows = []
    for source in sys.argv[1:] or ["demo:", MEDIA / "talk"]:
        name = Path(source).name.rstrip(":")
        before, old_stages = cold_build(release, source, folder / f"{name}-release")
        cold, stages = cold_build(present, source, folder / name)
        print_table(
            [
                {"stage": stage, "release, s a minute": old_stages.get(stage, ""), "s a minute": stages.get(stage, "")}
                for stage in stages | old_stages
            ]
        )
        again = statistics.median(timed([*present, "build", source, "--out", folder / name]) for _ in range(_RERUNS))
        rows.append(
            {
                "dataset": folder / name,
                "release, cold s": before,
                "cold s": cold,
                "over the release": cold / before,
                "rerun s": again,
                "over cold": again / cold,
            }
        )
    print_table(rows)
