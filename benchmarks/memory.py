"""Peak memory of a build, and of one ten times as large: `python -m benchmarks.memory clips|minutes [OPTIONS]`."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks import footage
from benchmarks.shared import measured, print_table, scratch
from tests.shared_data import MEDIA


def clips(folder: Path) -> Iterator[tuple[str, Path]]:
    lines = sorted((MEDIA / "mustard").iterdir())
    shutil.rmtree(few := folder / "few", ignore_errors=True)
    few.mkdir()
    for line in lines[5::10]:
        (few / line.name).symlink_to(line)
    yield f"{len(lines[5::10])} of MUStARD's lines", few
    yield f"all {len(lines)}", MEDIA / "mustard"


def minutes(folder: Path) -> Iterator[tuple[str, Path]]:
    for count in (6, 60):
        video = folder / f"{count}.mp4"
        footage.ffmpeg("-stream_loop", count - 1, "-i", footage.video("address-one-minute.mp4"), "-c", "copy", video)
        yield f"{count} minutes", video


if __name__ == "__main__":
    kind, *options = sys.argv[1:]
    out, rows = scratch("memory") / "out", []
    for name, source in {"clips": clips, "minutes": minutes}[kind](out.parent):
        shutil.rmtree(out, ignore_errors=True)
        seconds, peak, _ = measured([sys.executable, "-m", "gift", "build", source, "--out", out, *options])
        ratio = peak / rows[0]["peak GB"] if rows else 1.0
        rows.append({"source": name, "peak GB": peak, "ratio": ratio, "seconds": round(seconds)})
    print_table(rows)
