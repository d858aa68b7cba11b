"""The labelled videos' clips, from datasets that hold them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import click
from msgspec.structs import replace

import gift
from benchmarks.behaviour.truth import Truth, labelled
from gift.schemas.types import Clip


class Video(NamedTuple):
    truth: Truth
    clips: list[Clip]
    dataset: Path


def videos(side: str, datasets: Sequence[Path]) -> Iterator[Video]:
    """Each comes from the first dataset that has it."""
    clips: dict[tuple[str, Path], list[Clip]] = defaultdict(list)
    for dataset in datasets:
        for clip in gift.Dataset(dataset).clips():
            clips[Path(clip.source_uri).name, dataset].append(replace(clip, frames=[], audio=None, preview=None))
    for path, truth in labelled(side).items():
        holder = next((dataset for dataset in datasets if (path.name, dataset) in clips), None)
        if holder is None:
            raise click.ClickException(f"No clip of {path} is in {', '.join(map(str, datasets))}; see failures.jsonl.")
        yield Video(truth, clips[path.name, holder], holder)
