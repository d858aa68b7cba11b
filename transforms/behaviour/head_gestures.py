"""Nods and head shakes: swings out and back, which both the mesh's angle and the face's pixels make."""

from collections.abc import Iterator

import numpy as np
from scipy import signal

from gift.schemas.types import Span
from gift.transforms.behaviour.heads import Head, filled, runs

_SWING_FRAMES = 9  # The longest that a swing out and back may take.
_LEAST_NOD_DEGREES, _LEAST_NOD_WIDTHS = 3.0, 0.03
_MOST_SIDEWAYS = 0.7  # Of a nod's depth.


def nods(head: Head) -> Iterator[Span]:
    pitch = filled(head.series.pitch, 1)
    height, side = (np.nancumsum(steps) for steps in (head.series.down, head.series.across))
    is_nodding = np.zeros(len(pitch), bool)
    peaks, found = signal.find_peaks(height, prominence=_LEAST_NOD_WIDTHS, wlen=_SWING_FRAMES)
    for peak, depth, first, last in zip(
        peaks, found["prominences"], found["left_bases"], found["right_bases"], strict=True
    ):
        tilt = pitch[peak] - np.max(pitch[[first, last]])
        if tilt > _LEAST_NOD_DEGREES and np.ptp(side[first : last + 1]) < _MOST_SIDEWAYS * depth:
            is_nodding[first:last] = True
    return map(head.span_of, runs(is_nodding))
