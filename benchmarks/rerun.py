"""A cold build against an unchanged rerun, with the models already fetched. The datasets are left for reading."""

import shutil

from benchmarks.shared import print_table, scratch, timed_build
from tests.shared_data import MEDIA

if __name__ == "__main__":
    rows = []
    for name, source in {"demo": "demo:", "videos": MEDIA / "videos"}.items():
        shutil.rmtree(out := scratch("rerun") / name, ignore_errors=True)
        cold, again = timed_build(source, out), timed_build(source, out)
        rows.append({"dataset": out, "cold seconds": cold, "rerun seconds": again, "share": again / cold})
    print_table(rows)
