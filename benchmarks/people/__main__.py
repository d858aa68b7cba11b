"""People, words and turns against the truth: `python -m benchmarks.people [--tuning] [--release] [SET...]`.

It needs the `bench` extra, and the real test data.
"""

import shutil
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import click
from msgspec.structs import replace

import gift
from benchmarks.people import sets
from benchmarks.people.scoring import Score, score
from benchmarks.people.table import row
from benchmarks.people.truth import Scene
from benchmarks.release import release_command
from benchmarks.shared import print_table, scratch, timed

# The voice perceiver stays on, as it is where the release ties a voice to a face.
_ONLY_PEOPLE = (
    "perceive.scene.enabled=false",
    "perceive.sounds.enabled=false",
    "perceive.words.enabled=false",
    "decode.frames=2",
    "questions.per_task=1",  # A build that keeps no record fails.
)


def build(command: Sequence[str], scenes: Sequence[Scene], out: Path, overrides: Sequence[str]) -> None:
    sources = out.with_name(f"{out.name}-sources")
    shutil.rmtree(sources, ignore_errors=True)
    sources.mkdir()
    for path, _ in scenes:
        (sources / path.name).symlink_to(path)
    settings = [part for setting in (*_ONLY_PEOPLE, *overrides) for part in ("--set", setting)]
    timed([*command, "build", sources, "--out", out, *settings])


def scores(scenes: Sequence[Scene], dataset: Path) -> Iterator[tuple[str, Score]]:
    clips = defaultdict(list)
    for clip in gift.Dataset(dataset).clips():
        clips[Path(clip.source_uri).name].append(replace(clip, frames=[], audio=None, preview=None))
    for path, truth in scenes:
        if path.name not in clips:
            raise click.ClickException(f"{dataset} has no clip of {path}; see its failures.jsonl.")
        yield path.stem, score(truth, clips[path.name])


@click.command(help=__doc__)
@click.option("--tuning", is_flag=True, help="The sets to tune on, and not the held-out ones.")
@click.option("--release", is_flag=True, help="Build with the last release.")
@click.option("--scenes", "by_scene", is_flag=True, help="Print a row for each scene too.")
@click.option("--set", "overrides", multiple=True, metavar="KEY=VALUE", help="A setting for gift.")
@click.option("--dataset", type=click.Path(exists=True, path_type=Path), help="Score this one, and build nothing.")
@click.argument("names", nargs=-1, metavar="[SET...]")
def main(
    tuning: bool, release: bool, by_scene: bool, overrides: Sequence[str], dataset: Path | None, names: Sequence[str]
) -> None:
    known = sets.TUNING if tuning else sets.HELD_OUT
    if unknown := [name for name in names if name not in known]:
        raise click.UsageError(f"There is no set {unknown[0]}. There are: {', '.join(known)}.")
    command = release_command() if release and not dataset else [sys.executable, "-m", "gift"]
    folder = scratch(f"people/{'release' if release else 'present'}/{'tuning' if tuning else 'held-out'}")
    rows, short = [], Score()
    for name in names or known:
        scenes = known[name]()
        if not dataset:
            build(command, scenes, folder / name, overrides)
        scored = dict(scores(scenes, dataset or folder / name))
        total = sum(scored.values(), Score())
        rows.append(row(f"{name} ({len(scenes)})", total))
        rows += [row(f"· {scene}", own) for scene, own in scored.items() if by_scene and len(scenes) > 1]
        if name != sets.LONG:
            short += total
    if len(names or known) > 1:
        rows.append(row(f"all but {sets.LONG}", short))
    print_table(rows)


if __name__ == "__main__":
    main()
