"""Tells a change of scene from a reverse shot."""

import bisect
import itertools
from collections.abc import Sequence

import numpy as np

from gift.transforms.decode.picture_change import colour_change, mismatch
from gift.transforms.decode.thumbnails import Thumbnails

SCENE_SECONDS = 30
_MOST_SHOTS = 12  # On each side, which bounds the cost in a fast montage.
_SAME_SHOT = 0.4  # Mismatch.
_SAME_SHOT_BY_COLOURS, _SAME_COLOURS = 0.65, 0.3  # Where people have moved, the colours must agree too.
_EDGE = 0.15  # Of a shot. Nearer its ends, a dissolve may still show.


def opens_a_scene(frames: Thumbnails, shots: Sequence[float], time: float) -> bool:
    """Whether no shot of the half minute before this shot change comes back in the half minute after it."""
    earlier = shots[bisect.bisect_right(shots, time - SCENE_SECONDS) : bisect.bisect_left(shots, time)]
    later = shots[bisect.bisect_right(shots, time) : bisect.bisect_left(shots, time + SCENE_SECONDS)]
    before = [max(time - SCENE_SECONDS, 0), *earlier, time][-_MOST_SHOTS - 1 :]
    after = [time, *later, min(time + SCENE_SECONDS, frames.times[-1])][: _MOST_SHOTS + 1]
    # A shot mostly comes back as it was left. The nearest are the likeliest to, so they go first.
    left, taken_up = _pictures(frames, before, 1 - _EDGE)[::-1], _pictures(frames, after, _EDGE)
    return not any(itertools.starmap(_is_same_shot, itertools.product(left, taken_up)))


def _is_same_shot(first: np.ndarray, second: np.ndarray) -> bool:
    has_same_colours = colour_change(first, second) < _SAME_COLOURS
    return mismatch(first, second) < (_SAME_SHOT_BY_COLOURS if has_same_colours else _SAME_SHOT)


def _pictures(frames: Thumbnails, edges: Sequence[float], share: float) -> list[np.ndarray]:
    """What is on screen that far into each shot."""
    times = (start + share * (end - start) for start, end in itertools.pairwise(edges))
    return [frames[max(bisect.bisect_right(frames.times, time) - 1, 0)] for time in times]
