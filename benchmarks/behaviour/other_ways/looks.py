"""Whom a face looks toward at each frame, once it is turned by more than `degrees`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from benchmarks.behaviour.other_ways.faces import Face
from gift.transforms.behaviour.eyelines import eyeline, is_bowed

Faced = Iterator[tuple[str | None, np.ndarray]]
_SIDES = (-1, 1)
_LEAST_OFFSET = 0.5  # Face widths.


def nearest(face: Face, faces: Sequence[Face], degrees: float) -> Faced:
    """The nearest person in the frame on that side, however many there are."""
    for side in _SIDES:
        if beside := _beside(face, faces, side):
            yield min(beside, key=beside.__getitem__), _is_turned(face, side, degrees)


def speaker(face: Face, faces: Sequence[Face], degrees: float) -> Faced:
    """Whoever has the floor, unless they are in the frame on the other side."""
    for side in _SIDES:
        behind = _beside(face, faces, -side)
        for person in {other.head.person for other in faces} - {face.head.person, *behind}:
            yield person, _is_turned(face, side, degrees) & face.has_the_floor(person)


def seated(face: Face, faces: Sequence[Face], degrees: float) -> Faced:
    """The one person who is on that side, by every shot of the clip: beside them, or facing the other way elsewhere."""
    own = [other for other in faces if other.head.person == face.head.person]
    for side in _SIDES:
        people = set(_beside(face, faces, side)) or {name for seen in own for name in _beside(seen, faces, side)}
        if not people:
            elsewhere = [other for other in faces if other not in own and other.head.shot != face.head.shot]
            people = {other.head.person for other in elsewhere if np.mean(_is_turned(other, -side, degrees)) > 0.5}
        if len(people) == 1:
            yield people.pop(), _is_turned(face, side, degrees)


def _is_turned(face: Face, side: int, degrees: float) -> np.ndarray:
    return (side * eyeline(face.head) > degrees) & ~is_bowed(face.head)


def _beside(face: Face, faces: Sequence[Face], side: int) -> dict[str | None, float]:
    """How many face widths away each person on that side is."""
    offsets = defaultdict(list)
    for other in faces:
        if other.head.shot == face.head.shot and other.head.person != face.head.person:
            offset = side * (np.median(other.head.series.x) - np.median(face.head.series.x)) / face.head.size
            offsets[other.head.person].append(offset)
    return {person: min(own) for person, own in offsets.items() if min(own) > _LEAST_OFFSET}
