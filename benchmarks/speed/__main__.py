"""Times each contender from the start of its process to its end: `python -m benchmarks.speed [--tuning] [PART...]`."""

import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np

from benchmarks import footage
from benchmarks.release import LAST_RELEASE, release_command
from benchmarks.shared import Measured, measured, print_table, scratch, timed
from benchmarks.speed import corpora, rivals
from gift.pipelines.settings import Settings
from gift.transforms.embed.stage import Embed

_GIFT = [sys.executable, "-m", "gift"]
_PERCEIVERS = ("faces", "voice", "words", "sounds", "scene")
_SAME_WORK = ["--until", "score", "--set", "questions.made=false"]
_SAME_WORK += [word for name in _PERCEIVERS for word in ("--set", f"perceive.{name}.enabled=false")]


def row(measure: str, target: str, above: float, below: float) -> dict[str, str]:
    return {"ratio": measure, "target": target, "measured": f"{above / below:.2f} ({above:.0f} s / {below:.0f} s)"}


def fresh_folder(name: str) -> Path:
    shutil.rmtree(out := scratch("speed") / name, ignore_errors=True)
    return out


def cold_build(gift: list[str], source: object, *options: object, name: str = "out") -> Measured:
    return measured([*gift, "build", source, "--out", fresh_folder(name), "--json", *options])


def against_the_release(name: str, target: str) -> Iterator[dict[str, str]]:
    videos, release = corpora.corpus(name) / "videos", release_command()
    builds = {LAST_RELEASE: cold_build(release, videos), "now": cold_build(_GIFT, videos, name=f"{name} dataset")}
    stages = {who: json.loads(build.output)["stages"] for who, build in builds.items()}
    print(f"\n{name}: {stages['now']['decode']['media_ms'] / 1000:.0f} s of footage. Stages that run at once overlap.")
    print(", ".join(f"{who} peaks at {build.gigabytes:.1f} GB" for who, build in builds.items()))
    print_table(
        [
            {"seconds in": stage}
            | {who: round(own.get(stage, {}).get("work_ms", 0) / 1000) for who, own in stages.items()}
            for stage in stages["now"]
        ]
    )
    yield row(f"a full cold build over {LAST_RELEASE}'s: {name}", target, *(build.seconds for build in builds.values()))


def against_the_rivals(name: str) -> Iterator[dict[str, str]]:
    folder, result = corpora.corpus(name), scratch("speed") / "result.json"
    same_work = [*_SAME_WORK, "--questions", folder / "questions.csv"]
    ours = cold_build(_GIFT, folder / "videos", *same_work).seconds
    clips = {
        str(video): footage.clips(video, Embed(Settings().embed), work="speed/out/work")
        for video in sorted((folder / "videos").iterdir())
    }
    frames = {
        video: [round(time * corpora.FRAME_RATE) for clip in own for time in clip.timeline.frame_times]
        for video, own in clips.items()
    }
    embeddings = np.concatenate([clip.embeddings for own in clips.values() for clip in own])
    yield row(
        "transcribe, embed and score, over the plain script", "2.5", timed(rivals.plain_command(frames, result)), ours
    )
    theirs = np.concatenate([own["embeddings"] for own in json.loads(result.read_text()).values()])
    print(f"Mean cosine to the script's embeddings: {(embeddings * theirs).sum(1).mean():.4f}")

    juicer = timed(rivals.juicer_command(sorted((folder / "silent").iterdir()), result.with_suffix(".jsonl")))
    silent = cold_build(_GIFT, folder / "silent", *same_work).seconds
    yield row("the same over Data-Juicer, without sound", "3", juicer, silent)

    floor = [sys.executable, "-m", "benchmarks.speed.floor", folder / "videos", "--out", fresh_folder("out")]
    replayed = subprocess.check_output([*floor, *same_work], stderr=subprocess.DEVNULL)
    yield row("time over the floor", "1.25", ours, float(replayed.split()[-1]))


@click.command(help=__doc__)
@click.option("--tuning", is_flag=True, help="The footage that gift was profiled on.")
@click.argument("parts", nargs=-1, type=click.Choice(["conversations", "clips", "rivals"]))
def main(tuning: bool, parts: tuple[str, ...]) -> None:
    for gift in (release_command(), _GIFT):  # No fetch or conversion is timed, for any contender.
        cold_build(gift, "demo:")
    prefix = "tuning " if tuning else ""
    measures = {
        "conversations": against_the_release(f"{prefix}conversations", "2"),
        "clips": against_the_release(f"{prefix}clips", "4"),
        "rivals": against_the_rivals(f"{prefix}conversations"),
    }
    print_table([own for part in parts or measures for own in measures[part]])


if __name__ == "__main__":
    main()
