"""Times each contender from the start of its process to its end: `python -m benchmarks.speed [--tuning] [PART...]`."""

import json
from collections.abc import Iterator

import click
import numpy as np

from benchmarks import footage
from benchmarks.release import LAST_RELEASE, release_command
from benchmarks.shared import print_table, scratch, timed
from benchmarks.speed import corpora, rivals
from benchmarks.speed.builds import SAME_WORK, cold_build, floor_seconds
from gift.pipelines.settings import Settings
from gift.transforms.embed.stage import Embed
from tests.making import GIFT


def row(measure: str, target: str, above: float, below: float) -> dict[str, str]:
    return {"ratio": measure, "target": target, "measured": f"{above / below:.2f} ({above:.0f} s / {below:.0f} s)"}


def against_the_release(name: str, target: str) -> Iterator[dict[str, str]]:
    videos, release = corpora.corpus(name) / "videos", release_command()
    builds = {LAST_RELEASE: cold_build(release, videos), "now": cold_build(GIFT, videos, name=f"{name} dataset")}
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
    same_work = [*SAME_WORK, "--questions", folder / "questions.csv"]
    ours = cold_build(GIFT, folder / "videos", *same_work).seconds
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
    silent = cold_build(GIFT, folder / "silent", *same_work).seconds
    yield row("the same over Data-Juicer, without sound", "3", juicer, silent)

    yield row("time over the floor", "1.25", ours, floor_seconds(folder / "videos", *same_work))


@click.command(help=__doc__)
@click.option("--tuning", is_flag=True, help="The footage that gift was profiled on.")
@click.argument("parts", nargs=-1, type=click.Choice(["conversations", "clips", "rivals"]))
def main(tuning: bool, parts: tuple[str, ...]) -> None:
    for gift in (release_command(), GIFT):  # No fetch or conversion is timed, for any contender.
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
