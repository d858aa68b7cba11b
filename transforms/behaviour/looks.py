"""Whom each person looks toward: someone in the frame, or the one who looks back from the reverse shot."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gift.schemas.types import Span
from gift.transforms.behaviour.eyelines import eyeline
from gift.transforms.behaviour.heads import Head, runs

# Degrees from the camera.
_TOWARD_A_NEIGHBOUR, _TOWARD_A_REVERSE = 28, 18
_FEWEST_FRAMES = 6


class Look(NamedTuple):
    head: Head
    frames: slice
    toward: str

    @property
    def span(self) -> Span:
        return self.head.span_of(self.frames)


def looks(heads: Sequence[Head]) -> Iterator[Look]:
    lines = {head: eyeline(head) for head in heads}
    for head in heads:
        for side in (-1, 1) if head.person else ():
            beside = [
                o for o in heads if o.shot == head.shot and side * (np.mean(o.series.x) - np.mean(head.series.x)) > 0
            ]
            facing = [
                o for o in heads if abs(o.shot - head.shot) == 1 and np.mean(-side * lines[o] > _TOWARD_A_REVERSE) > 0.5
            ]
            people = {other.person for other in beside or facing} - {head.person}
            if len(people) == 1 and (toward := people.pop()):
                for frames in runs(side * lines[head] > (_TOWARD_A_NEIGHBOUR if beside else _TOWARD_A_REVERSE)):
                    if frames.stop - frames.start >= _FEWEST_FRAMES:
                        yield Look(head, frames, toward)
