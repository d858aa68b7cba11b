"""Whether a model that sees only a clip's frames and words finds the person whom a reference means.

`python -m benchmarks.people.references quiz DATASET FOLDER` writes a sheet of frames and a list of references a clip.
The model fills in `FOLDER/answers.json`, as {number: [time, x, y]} or null where it cannot tell; `score` marks it.
"""

import io
import json
import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click
from PIL import Image, ImageDraw

import gift
from benchmarks.people import sets
from benchmarks.people.scoring import sightings_by_id
from benchmarks.people.truth import Sighting, Truth
from gift.runtime.statistics import proportion
from gift.runtime.text import seconds
from gift.schemas.types import Clip

_COLUMNS, _FRAME_WIDTH, _FRAMES_A_SHEET = 4, 400, 16


def references(dataset: Path) -> Iterator[tuple[Clip, Truth, list[tuple[str, str]]]]:
    """(id, reference) of each face in the labelled scenes, as records name it, in an order that tells nothing."""
    scenes = [*sets.TUNING["talk"](), *sets.HELD_OUT["talk"](), *sets.HELD_OUT["fresh"]()]
    truths = {path.name: truth for path, truth in scenes}
    for clip in sorted(gift.Dataset(dataset).clips(), key=lambda clip: clip.clip_id):
        if truth := truths.get(Path(clip.source_uri).name):
            named = sorted(
                {(item.person, item.place) for item in clip.evidence if item.cue == "presence" and item.place}
            )
            random.Random(clip.clip_id).shuffle(named)
            yield clip, truth, named


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("dataset", type=Path)
@click.argument("folder", type=Path)
@click.option("--frames", "most", default=32, help="Show so many frames a clip, first those that references name.")
def quiz(dataset: Path, folder: Path, most: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    lines = []
    for at, (clip, _, named) in enumerate(references(dataset)):
        frames = _frames_to_show(clip, " ".join(reference for _, reference in named), most)
        for first in range(0, len(frames), _FRAMES_A_SHEET):
            _sheet(frames[first : first + _FRAMES_A_SHEET]).save(folder / f"clip-{at}-{first // _FRAMES_A_SHEET}.png")
        lines += [f"# clip {at}", " ".join(f"[{word.start:.1f}] {word.text}" for word in clip.words)]
        lines += [f"{at}.{number}: {reference}" for number, (_, reference) in enumerate(named)]
    (folder / "quiz.txt").write_text("\n".join(lines))


@main.command()
@click.argument("dataset", type=Path)
@click.argument("folder", type=Path)
def score(dataset: Path, folder: Path) -> None:
    """An answer is right if it points at one of that id's tracks, or at another id of the same real person."""
    answers, marks = json.loads((folder / "answers.json").read_text()), Counter()
    for at, (clip, truth, named) in enumerate(references(dataset)):
        real = {name: tally.most_common(1)[0][0] for name, tally in sightings_by_id(truth, clip.tracks).items()}
        for number, (person, reference) in enumerate(named):
            mark = "cannot tell"
            if answer := answers[f"{at}.{number}"]:
                pointed = Truth(
                    labelled_by="model", people={}, cuts=truth.cuts, sightings=[Sighting(answer[0], "", *answer[1:])]
                )
                found = [real.get(name, name) for name in sightings_by_id(pointed, clip.tracks)]
                mark = "right" if real.get(person, person) in found else "wrong" if found else "an untracked face"
            marks[mark] += 1
            if mark != "right":
                print(f"{Path(clip.source_uri).stem}, {at}.{number}, {reference}: {mark}")
    print(dict(marks), proportion(marks["right"], marks.total()))


def _frames_to_show(clip: Clip, text: str, most: int) -> list[tuple[float, bytes]]:
    named = {at for at, time in enumerate(clip.frame_times) if f"at {seconds(time)}" in text}
    spread = max(0, most - len(named))
    chosen = named | {int((step + 0.5) * len(clip.frames) / spread) for step in range(spread)}
    return [(clip.frame_times[at], clip.frames[at]) for at in sorted(chosen)]


def _sheet(frames: list[tuple[float, bytes]]) -> Image.Image:
    pictures = [Image.open(io.BytesIO(jpeg)).convert("RGB") for _, jpeg in frames]
    scale = _FRAME_WIDTH / max(pictures[0].size)
    width, height = (round(side * scale) for side in pictures[0].size)
    sheet = Image.new("RGB", (_COLUMNS * width, -(-len(frames) // _COLUMNS) * height))
    for at, ((time, _), picture) in enumerate(zip(frames, pictures, strict=True)):
        tile = picture.resize((width, height))
        ImageDraw.Draw(tile).text((4, 2), f"{time:.2f} s", "yellow", font_size=18, stroke_width=2, stroke_fill="black")
        sheet.paste(tile, (at % _COLUMNS * width, at // _COLUMNS * height))
    return sheet


if __name__ == "__main__":
    main()
