"""A cold build against the last release's, and against an unchanged rerun: `python -m benchmarks.rerun [SOURCE...]`.

Each builds the demo first, so that its models are fetched and converted. The datasets are left for reading.
"""

import shutil
import statistics
import sys
from pathlib import Path

from benchmarks.release import release_command
from benchmarks.shared import print_table, scratch, timed
from tests.shared_data import MEDIA

_RERUNS = 3


def cold_seconds(gift: list[str], source: object, out: Path) -> float:
    shutil.rmtree(out, ignore_errors=True)
    return timed([*gift, "build", source, "--out", out])


if __name__ == "__main__":
    release, present, folder = release_command(), [sys.executable, "-m", "gift"], scratch("rerun")
    for gift in (release, present):
        cold_seconds(gift, "demo:", folder / "warm-up")
    rows = []
    for source in sys.argv[1:] or ["demo:", MEDIA / "talk"]:
        name = Path(source).name.rstrip(":")
        before = cold_seconds(release, source, folder / f"{name}-release")
        cold = cold_seconds(present, source, folder / name)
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
