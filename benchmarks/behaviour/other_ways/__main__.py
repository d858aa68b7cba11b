"""`python -m benchmarks.behaviour.other_ways DIR...`, on the datasets that `benchmarks.behaviour` builds.

Each way has one threshold, which is set where its tuning figures come nearest to both targets.
"""

import functools
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from msgspec.structs import replace

from benchmarks.behaviour.clips import Video, videos
from benchmarks.behaviour.other_ways import looks, nods, smiles, turns
from benchmarks.behaviour.other_ways.faces import Face, faces_of
from benchmarks.behaviour.other_ways.fitted import Labelled, probabilities
from benchmarks.behaviour.scoring import ACTS, LOOK, Tally, score
from benchmarks.behaviour.table import row
from benchmarks.shared import print_table
from gift.schemas.cues import Cue
from gift.schemas.labels import FaceLabel
from gift.schemas.types import Evidence

_RIGHT, _FOUND = 0.85, 0.5
_FEWEST_FRAMES, _FEWEST_FRAMES_OF_A_LOOK = 4, 6
_PROBABILITIES = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98, 0.99)
_SWINGS = (1, 1.5, 2, 3, 4, 5, 6, 8, 10, 12, 15)
_DEGREES = (5, 10, 15, 20, 25, 30, 40)

# Each video, with each of its clips' faces.
Seen = list[tuple[Video, list[list[Face]]]]


class Way(NamedTuple):
    cue: str
    name: str
    claims: Callable[[Face, Sequence[Face], float], list[Evidence]]
    thresholds: Sequence[float]


def ways(tuning: Labelled, held_out: Labelled) -> Iterator[Way]:
    nod = functools.partial(_by_score, Cue.NOD, FaceLabel.NODDING)
    yield nod("the pixels' motion alone", nods.by_pixels, _SWINGS)
    yield nod("the mesh's tilt alone", nods.by_mesh, _SWINGS)
    yield nod("a regression", probabilities("nod", nods.measures, tuning, held_out).__getitem__, _PROBABILITIES)
    yield _by_eyeline("the nearest person on that side", looks.nearest)
    yield _by_eyeline("whoever has the floor", looks.speaker)
    yield _by_eyeline("sides from every shot", looks.seated)
    smile = functools.partial(_by_score, Cue.SMILE, FaceLabel.SMILING)
    yield smile("the expression network alone", smiles.by_network, _PROBABILITIES)
    yield smile("the mouth's width alone", smiles.by_mesh, (0.6, 0.62, 0.64, 0.66, 0.68, 0.7, 0.72))
    yield smile("a regression", probabilities("smile", smiles.measures, tuning, held_out).__getitem__, _PROBABILITIES)
    for label in (FaceLabel.TURNING_TO, FaceLabel.TURNING_FROM):
        yield Way(ACTS[label], "a swing at a look's edge", functools.partial(turns.at_looks, label), _DEGREES)


def _by_score(
    cue: Cue, label: FaceLabel, name: str, scores: Callable[[Face], np.ndarray], thresholds: Sequence[float]
) -> Way:
    scores = functools.cache(scores)

    def claims(face: Face, _: Sequence[Face], threshold: float) -> list[Evidence]:
        return [face.claim(span, cue, label) for span in face.stretches(scores(face) > threshold, _FEWEST_FRAMES)]

    return Way(ACTS[label], name, claims, thresholds)


def _by_eyeline(name: str, faced: Callable[[Face, Sequence[Face], float], looks.Faced]) -> Way:
    def claims(face: Face, faces: Sequence[Face], degrees: float) -> list[Evidence]:
        return [
            face.claim(span, Cue.GAZE, FaceLabel.LOOKING_AT, person)
            for person, flags in faced(face, faces, degrees)
            if person
            for span in face.stretches(flags, _FEWEST_FRAMES_OF_A_LOOK)
        ]

    return Way(LOOK, name, claims, _DEGREES)


def tally(way: Way, seen: Seen, threshold: float) -> Tally:
    def claims(faces: Sequence[Face]) -> list[Evidence]:
        return [claim for face in faces if face.head.person for claim in way.claims(face, faces, threshold)]

    total = Tally()
    for video, faces in seen:
        clips = [replace(clip, evidence=claims(own)) for clip, own in zip(video.clips, faces, strict=True)]
        total += score(video.truth, clips)[way.cue]
    return total


def nearness(tally: Tally) -> float:
    """The lesser of the two figures, each as a share of its target."""
    right = tally.right / max(1, tally.right + tally.wrong)
    return min(right / _RIGHT, tally.found / (tally.found + tally.missed) / _FOUND)


def seen_in(side: str, datasets: Sequence[Path]) -> Seen:
    return [(video, [faces_of(video, clip) for clip in video.clips]) for video in videos(side, datasets)]


def with_truth(seen: Seen) -> Labelled:
    return [(video.truth, [face for own in faces for face in own]) for video, faces in seen]


@click.command(help=__doc__)
@click.argument("datasets", metavar="DIR...", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--tuning", "only_tuning", is_flag=True, help="Leave the held-out videos unscored.")
def main(datasets: tuple[Path, ...], only_tuning: bool) -> None:
    sides = {"tuning": seen_in("tuning", datasets), "held-out": [] if only_tuning else seen_in("held-out", datasets)}
    rows = []
    for way in ways(*map(with_truth, sides.values())):
        best = max(way.thresholds, key=lambda threshold: nearness(tally(way, sides["tuning"], threshold)))
        about = {"way": way.name, "threshold": str(best)}
        rows += [
            about | {"videos": side} | row(way.cue, tally(way, seen, best)) for side, seen in sides.items() if seen
        ]
    print_table(rows)


if __name__ == "__main__":
    main()
