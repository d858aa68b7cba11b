"""Each frame is read as a shot of its own. Its labels are every place that is true of it; a close-up may have none."""

import io
import json
import time
from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np
from PIL import Image

from benchmarks.places.frames import Frame, frames_of
from benchmarks.places.release import SAMPLE
from benchmarks.shared import print_table, scratch
from gift.runtime.hashing import digest
from gift.runtime.statistics import proportion
from gift.transforms.networks.clip_towers import ImageTower
from gift.transforms.perceive.place_reader import PlaceReader
from gift.transforms.settings import EmbedSettings


def embeddings(frames: Sequence[Frame], embed: EmbedSettings) -> np.ndarray:
    path = scratch("places") / f"{digest(embed, frames)}.npy"
    if not path.exists():
        tower = ImageTower(embed.model, exact=embed.exact)
        np.save(path, tower([Image.open(io.BytesIO(frame.jpeg())) for frame in frames]))
    return np.load(path)


def row(name: str, claims: Sequence[str | None], truth: Sequence[list[str]]) -> dict:
    made = [(claim, places) for claim, places in zip(claims, truth, strict=True) if claim]
    right = sum(claim in places for claim, places in made)
    return {
        "frames": f"{name} ({len(truth)})",
        "claims right": f"{right}/{len(made)}, {proportion(right, len(made))}",
        "coverage": proportion(len(made), len(truth)),
        "claims where no place shows": f"{sum(not places for _, places in made)}/{truth.count([])}",
    }


@click.command()
@click.argument("side", type=click.Choice(["tuning", "held-out"]), default="held-out")
@click.option("--model", default=EmbedSettings().model, help="As `embed.model`.")
@click.option("--exact", is_flag=True, help="As `embed.exact`.")
@click.option("--threshold", type=float, help="As `perceive.scene.threshold`.")
def main(side: str, model: str, exact: bool, threshold: float | None) -> None:
    frames, embed = frames_of(side), EmbedSettings(model=model, exact=exact)
    labels = json.loads(Path(__file__).with_name(f"{side}.json").read_text(encoding="utf-8"))
    truth = [labels[frame.name] for frame in frames]
    vectors, read = embeddings(frames, embed), PlaceReader(embed, threshold)
    began = time.process_time()
    claims = [place.label if (place := read(vector[None])) else None for vector in vectors]
    print(f"{(time.process_time() - began) / len(frames):.4f} processor seconds a frame")
    for frame, claim, places in zip(frames, claims, truth, strict=True):
        if claim and claim not in places:
            print(f"{frame.name}: {claim}, not {' or '.join(places) or 'nothing'}")
    print_table([row(side, claims, truth), row("the sample", claims[SAMPLE], truth[SAMPLE])])


main()
