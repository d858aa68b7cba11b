"""Nods and head shakes: swings out and back, which both the mesh's angle and the face's pixels make."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import signal

from gift.schemas.types import Span
from gift.transforms.behaviour.heads import Head, filled, runs

_SWING_FRAMES = 9  # The longest that a swing out and back may take.
_QUICK_SWING_FRAMES = 7
_FEWEST_SWINGS_OF_A_SHAKE = 3  # Fewer are a glance aside.
# Face widths.
_LEAST_SWING, _LEAST_LONE_NOD, _LEAST_SHAKE = 0.012, 0.04, 0.015
# Degrees.
_LEAST_LONE_NOD_TILT, _LEAST_REPEATED_NOD_TILT, _LEAST_SHAKE_TURN = 4.0, 1.0, 6.0
# Of a swing's own extent.
_MOST_CROSSWISE_SHIFT, _MOST_TURN_IN_A_NOD = 0.7, 0.6


class _Swing(NamedTuple):
    """`widths` and `degrees` are the lesser of the way out and the way back."""

    first: int
    last: int
    widths: float
    degrees: float

    @property
    def frames(self) -> slice:
        return slice(self.first, self.last + 1)


def nods(head: Head) -> Iterator[Span]:
    """One deep dip, or slight quick ones in a row. The pixels alone also dip with a step, or with the camera."""
    series = head.series
    pitch, yaw = filled(series.pitch, 1), filled(series.yaw, 1)
    dips = [
        dip
        for dip in _swings(np.nancumsum(series.down), pitch, np.nancumsum(series.across))
        if np.ptp(yaw[dip.frames]) < _MOST_TURN_IN_A_NOD * np.ptp(pitch[dip.frames])
    ]
    nodded = [dip for dip in dips if dip.widths > _LEAST_LONE_NOD and dip.degrees > _LEAST_LONE_NOD_TILT]
    slight = [dip for dip in dips if dip not in nodded and dip.degrees > _LEAST_REPEATED_NOD_TILT]
    quick = [dip for dip in slight if dip.last - dip.first <= _QUICK_SWING_FRAMES]
    for one, following in itertools.pairwise(quick):
        if following.first <= one.last + 1:
            nodded.append(one._replace(last=following.last))
    return map(head.span_of, _stretches(nodded))


def head_shakes(head: Head) -> Iterator[Span]:
    series = head.series
    across, yaw, down = np.nancumsum(series.across), filled(series.yaw, 1), np.nancumsum(series.down)
    swings = [
        swing
        for side in (-1, 1)
        for swing in _swings(side * across, side * yaw, down)
        if swing.widths > _LEAST_SHAKE and swing.degrees > _LEAST_SHAKE_TURN
    ]
    for frames in _stretches(swings):
        if sum(frames.start <= swing.first < frames.stop for swing in swings) >= _FEWEST_SWINGS_OF_A_SHAKE:
            yield head.span_of(frames)


def _swings(place: np.ndarray, angle: np.ndarray, crosswise: np.ndarray) -> Iterator[_Swing]:
    """Peaks of `place` that keep to their axis. `degrees` is NaN where the mesh failed."""
    peaks, found = signal.find_peaks(place, prominence=_LEAST_SWING, wlen=_SWING_FRAMES)
    for peak, widths, first, last in zip(
        peaks, found["prominences"], found["left_bases"], found["right_bases"], strict=True
    ):
        if np.ptp(crosswise[first : last + 1]) < _MOST_CROSSWISE_SHIFT * np.ptp(place[first : last + 1]):
            rest = np.maximum(angle[first : peak + 1].min(), angle[peak : last + 1].min())
            yield _Swing(first, last, widths, angle[peak - 1 : peak + 2].max() - rest)


def _stretches(swings: Sequence[_Swing]) -> Iterator[slice]:
    is_swinging = np.zeros(max((swing.last for swing in swings), default=1), bool)
    for swing in swings:
        is_swinging[swing.first : swing.last] = True
    return runs(is_swinging)
