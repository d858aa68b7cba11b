"""Whom each person looks toward: someone in the frame, or the one who looks back from the reverse shot."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from gift.schemas.types import Span
from gift.transforms.behaviour.eyelines import eyeline, is_bowed
from gift.transforms.behaviour.heads import Head, runs

_LEFT, _RIGHT = -1, 1
# Degrees from the camera. A reverse shot is filmed from near the person who is faced.
_TOWARD_A_NEIGHBOUR, _TOWARD_A_REVERSE = 30, 10
_MOST_STRAYING = 12  # Degrees from the eyeline that a reverse shot mostly holds.
_MOSTLY = 0.5
_FEWEST_FRAMES, _FRAMES_BRIDGED = 6, 2
_LEAST_OFFSET = 0.5  # Face widths to the side.
_LINGERS_SECONDS = 1.5  # Someone whose face is lost is still there.
# Ratios of two faces' sizes.
_ONE_DEPTH, _MATCHING_SHOTS = 2.0, 1.5


class Look(NamedTuple):
    head: Head
    span: Span
    toward: str


def looks(heads: Sequence[Head]) -> Iterator[Look]:
    """Where two people could be meant, nobody is."""
    lines = {head: eyeline(head) for head in heads}
    for head in (head for head in heads if head.person):
        is_level = ~is_bowed(head)
        for side in (_LEFT, _RIGHT):
            for toward, is_facing in _faced(head, side, lines):
                if toward and toward != head.person:
                    yield from (Look(head, head.span_of(frames), toward) for frames in _lasting(is_facing & is_level))


def _faced(head: Head, side: int, lines: dict[Head, np.ndarray]) -> Iterator[tuple[str | None, np.ndarray]]:
    """Whom the head faces on that side, and at which frames."""
    angles = side * lines[head]
    if neighbours := _neighbours(head, side, list(lines)):
        is_one = np.sum(list(neighbours.values()), axis=0) == 1
        for person, is_there in neighbours.items():
            yield person, is_there & is_one & (angles > _TOWARD_A_NEIGHBOUR)
    elif _faces_off_screen(angles):
        is_aside = angles > _TOWARD_A_REVERSE
        is_held = np.abs(angles - np.median(angles[is_aside])) < _MOST_STRAYING
        yield _in_the_reverse_shot(head, side, lines), is_aside & is_held


def _neighbours(head: Head, side: int, heads: Sequence[Head]) -> dict[str | None, np.ndarray]:
    """At which frames each other person is on that side. A much smaller or larger face is far behind or in front."""
    found: dict[str | None, np.ndarray] = {}
    for other in heads:
        if other.shot == head.shot and other is not head and _size_ratio(head, other) < _ONE_DEPTH:
            offset = side * (np.interp(head.times, other.times, other.series.x) - head.series.x) / head.size
            is_about = np.array([other.span.holds(time, _LINGERS_SECONDS) for time in head.times])
            if (is_there := is_about & (offset > _LEAST_OFFSET)).any():
                found[other.person] = found.get(other.person, False) | is_there
    return found


def _in_the_reverse_shot(head: Head, side: int, lines: dict[Head, np.ndarray]) -> str | None:
    """The one person who faces the other way in the shot before or after."""
    facing_back = []
    for shot in (head.shot - 1, head.shot + 1):
        others = [other for other in lines if other.shot == shot and other.person != head.person]
        in_front = [other for other in others if other.size * _ONE_DEPTH > max(rival.size for rival in others)]
        facing_back += [other for other in in_front if _faces_off_screen(-side * lines[other])]
    if len({other.person for other in facing_back}) != 1:
        return None
    person = facing_back[0].person
    is_matched = any(_size_ratio(head, other) < _MATCHING_SHOTS for other in facing_back)
    return person if is_matched or _share_a_scene(head.person, person, list(lines)) else None


def _share_a_scene(one: str | None, other: str | None, heads: Sequence[Head]) -> bool:
    """They are seen together, or the picture cuts from one to the other and back."""
    shots = defaultdict(list)
    for head in heads:
        shots[head.person].append(head.shot)
    return min(shots[one]) <= max(shots[other]) and min(shots[other]) <= max(shots[one])


def _faces_off_screen(angles: np.ndarray) -> bool:
    return bool(np.mean(angles > _TOWARD_A_REVERSE) > _MOSTLY)


def _size_ratio(one: Head, other: Head) -> float:
    return max(one.size, other.size) / min(one.size, other.size)


def _lasting(flags: np.ndarray) -> Iterator[slice]:
    bridged = flags | ndimage.binary_closing(flags, np.ones(_FRAMES_BRIDGED + 1))
    return (frames for frames in runs(bridged) if frames.stop - frames.start >= _FEWEST_FRAMES)
