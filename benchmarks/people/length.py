"""Time and peak memory of the `people` stage on a 60-minute source against a 6-minute one.

`python -m benchmarks.people.length [GIFT OPTIONS]`. The words come from subtitles, so that Whisper does not dominate.
"""

import itertools
import shutil
import sys
from pathlib import Path

import pysubs2

from benchmarks import footage
from benchmarks.memory import peak_of
from benchmarks.people import sitcoms
from benchmarks.people.sets import LONG_SECONDS
from benchmarks.shared import print_table, scratch


def looped(minutes: int) -> Path:
    video = scratch("people/length") / f"{minutes}.mp4"
    source = sitcoms.mustard_show("FRIENDS", LONG_SECONDS).path
    footage.ffmpeg("-stream_loop", -1, "-i", source, "-t", 60 * minutes, "-c:v", "copy", "-c:a", "aac", video)
    subtitles, start = pysubs2.SSAFile(), 0.0
    for shot, text in itertools.cycle(sitcoms.mustard_lines("FRIENDS", LONG_SECONDS)):
        end = start + shot.sound.seconds
        if end > 60 * minutes:
            break
        subtitles.append(pysubs2.SSAEvent(start=round(1000 * start), end=round(1000 * end), text=text))
        start = end
    subtitles.save(str(video.with_suffix(".srt")))
    return video


def measure(minutes: int) -> dict[str, tuple[float, float]]:
    """(peak GB, seconds) of the stages before `people`, and then of that stage with their results cached."""
    video, out = looped(minutes), scratch("people/length") / "out"
    shutil.rmtree(out, ignore_errors=True)
    build = [sys.executable, "-m", "gift", "build", video, "--out", out, *sys.argv[1:]]
    return {stage: peak_of([*build, "--until", stage]) for stage in ("transcribe", "people")}


if __name__ == "__main__":
    measure(1)  # Models are fetched and converted here, off the clock.
    short, long = measure(6), measure(60)
    rows = []
    for stage in short:
        (short_gb, short_seconds), (long_gb, long_seconds) = short[stage], long[stage]
        rows.append(
            {
                "on to": stage,
                "6 min, s": round(short_seconds),
                "60 min, s": round(long_seconds),
                "time ratio": long_seconds / short_seconds,
                "6 min, peak GB": short_gb,
                "60 min, peak GB": long_gb,
                "memory ratio": long_gb / short_gb,
            }
        )
    print_table(rows)
