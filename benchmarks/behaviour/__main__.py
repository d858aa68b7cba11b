"""Visible cues against the labelled strips: `python -m benchmarks.behaviour [--tuning] [--release]`.

It needs the `bench` extra, and the real test data.
"""

import sys
from collections import defaultdict
from pathlib import Path

import click

from benchmarks.behaviour.clips import videos
from benchmarks.behaviour.scoring import Tally, score
from benchmarks.behaviour.table import row
from benchmarks.behaviour.truth import labelled
from benchmarks.people.__main__ import build
from benchmarks.release import release_command
from benchmarks.shared import print_table, scratch


@click.command(help=__doc__)
@click.option("--tuning", is_flag=True, help="The videos to tune on, and not the held-out ones.")
@click.option("--release", is_flag=True, help="Build with the last release.")
@click.option("--set", "overrides", multiple=True, metavar="KEY=VALUE", help="A setting for gift.")
@click.option(
    "--dataset",
    "datasets",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="Score these, and build nothing.",
)
def main(tuning: bool, release: bool, overrides: tuple[str, ...], datasets: tuple[Path, ...]) -> None:
    side = "tuning" if tuning else "held-out"
    if not datasets:
        datasets = (scratch(f"behaviour/{'release' if release else 'present'}") / side,)
        command = release_command() if release else [sys.executable, "-m", "gift"]
        build(command, list(labelled(side).items()), datasets[0], overrides)
    totals: dict[str, Tally] = defaultdict(Tally)
    for video in videos(side, datasets):
        for cue, tally in score(video.truth, video.clips).items():
            totals[cue] += tally
    print_table([row(cue, tally) for cue, tally in totals.items()])


if __name__ == "__main__":
    main()
