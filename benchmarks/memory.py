"""Peak memory of a build on a 6-minute and a 60-minute video: `python -m benchmarks.memory [GIFT BUILD OPTIONS]`."""

import shutil
import subprocess
import sys
import time

import psutil

from benchmarks import footage
from benchmarks.shared import print_table, scratch


def peak_of(command):
    """(the most that the process and its children held at once, in GB; seconds)"""
    began, peak = time.monotonic(), 0
    with psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            try:
                peak = max(peak, sum(p.memory_info().rss for p in (process, *process.children(recursive=True))))
            except psutil.Error:
                continue
            time.sleep(0.1)
    assert process.returncode == 0
    return peak / 1e9, time.monotonic() - began


if __name__ == "__main__":
    folder, rows = scratch("memory"), []
    for minutes in (6, 60):
        video, out = folder / f"{minutes}.mp4", folder / "out"
        footage.ffmpeg("-stream_loop", minutes - 1, "-i", footage.video("address-one-minute.mp4"), "-c", "copy", video)
        shutil.rmtree(out, ignore_errors=True)
        peak, seconds = peak_of([sys.executable, "-m", "gift", "build", video, "--out", out, *sys.argv[1:]])
        rows.append(
            {
                "minutes": minutes,
                "peak GB": peak,
                "ratio": peak / (rows[0]["peak GB"] if rows else peak),
                "seconds": round(seconds),
            }
        )
    print_table(rows)
