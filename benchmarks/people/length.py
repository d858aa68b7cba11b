"""Time and peak memory of a build as far as `people`, on a 60-minute source against a 6-minute one.

`python -m benchmarks.people.length [GIFT OPTIONS]`. It keeps the work on each clip small, so that any growth
with the length shows: the picture is 320 pixels wide, and the words come from subtitles.
"""

import itertools
import shutil
import sys
from pathlib import Path

import pysubs2

from benchmarks import footage
from benchmarks.people import sitcoms
from benchmarks.people.sets import LONG_SECONDS
from benchmarks.shared import measured, print_table, scratch


def looped(minutes: int) -> Path:
    video = scratch("people/length") / f"{minutes}.mp4"
    source = sitcoms.mustard_show("FRIENDS", LONG_SECONDS).path
    small = video.with_name("once.mp4")
    if not small.exists():
        footage.ffmpeg("-i", source, "-vf", "fps=12,scale=320:-2", "-preset", "veryfast", "-c:a", "aac", small)
    footage.ffmpeg("-stream_loop", -1, "-i", small, "-t", 60 * minutes, "-c", "copy", video)
    subtitles, start = pysubs2.SSAFile(), 0.0
    for shot, text in itertools.cycle(sitcoms.mustard_lines("FRIENDS", LONG_SECONDS)):
        end = start + shot.sound.seconds
        if end > 60 * minutes:
            break
        subtitles.append(pysubs2.SSAEvent(start=round(1000 * start), end=round(1000 * end), text=text))
        start = end
    subtitles.save(str(video.with_suffix(".srt")))
    return video


def measure(minutes: int) -> dict[str, float]:
    video, out = looped(minutes), scratch("people/length") / "out"
    shutil.rmtree(out, ignore_errors=True)
    settings = ["--set", "decode.frames=2", "--set", "transcribe.language=en", *sys.argv[1:]]
    build = [sys.executable, "-m", "gift", "build", video, "--out", out, "--until", "people", *settings]
    seconds, peak, _ = measured(build)
    # Another setting runs the one stage that sees a whole source, and no other.
    linking_seconds, linking_peak, _ = measured([*build, "--set", "people.confidence=0.81"])
    return {
        "s": seconds,
        "peak GB": peak,
        "`people` alone, s": linking_seconds,
        "`people` alone, peak GB": linking_peak,
    }


if __name__ == "__main__":
    short, long = measure(6), measure(60)
    print_table([{"": key, "6 min": short[key], "60 min": long[key], "ratio": long[key] / short[key]} for key in short])
