"""Where a long source is cut into clips."""

import bisect
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from scipy.ndimage import uniform_filter1d

from gift.schemas.types import SAMPLE_RATE, Span
from gift.transforms.decode.pauses import Pauses

_SLACK = 1.1  # A source this near the clip length stays whole.
_SHORTEST_TAIL = 0.1  # Of the clip length.
_PAUSE_MARGIN = 0.5
_LONG_PAUSE = 1.0  # A longer one is no better.


class _Option(NamedTuple):
    time: float
    pause: Span
    is_shot_change: bool


def clip_end(
    start: float,
    seconds: float,
    shots: Sequence[float],
    opens_a_scene: Callable[[float], bool],
    pauses: Pauses,
    length: float,
) -> float:
    """Of the clip that begins at `start`, in a source that lasts `seconds`."""
    if seconds - start <= length * _SLACK:
        return seconds
    latest = min(start + length * _SLACK, seconds - length * _SHORTEST_TAIL)
    window, aim = Span(start + length / 2, latest), min(start + length, latest)
    return round(_best_cut(window, aim, shots, opens_a_scene, pauses), 3)


def reach(length: float) -> float:
    """A source that goes on for this long after a clip's start may end anywhere, and the clip is the same."""
    return length * (_SLACK + _SHORTEST_TAIL)


def _best_cut(
    window: Span, aim: float, shots: Sequence[float], opens_a_scene: Callable[[float], bool], pauses: Pauses
) -> float:
    """The pause with a change of scene; else one that ends a turn; else any. Those with a shot change go first."""
    gaps = pauses.around(window)
    options = [*_shot_changes_in(gaps, window, aim, shots), *_places_in(gaps, window, aim)]
    for option in options:
        if option.is_shot_change and opens_a_scene(option.time):
            return option.time
    for option in options:
        if pauses.ends_a_turn(option.pause):
            return option.time
    return options[0].time if options else _quietest_instant(window, pauses)


def _shot_changes_in(gaps: Sequence[Span], window: Span, aim: float, shots: Sequence[float]) -> Iterator[_Option]:
    """The best first: those that keep the clip within its length, and the nearest to it."""
    inside = shots[bisect.bisect_left(shots, window.start) : bisect.bisect_right(shots, window.end)]
    for time in sorted(inside, key=lambda time: (time > aim, abs(time - aim))):
        yield from (_Option(time, gap, is_shot_change=True) for gap in gaps if gap.holds(time))


def _places_in(gaps: Sequence[Span], window: Span, aim: float) -> Iterator[_Option]:
    """The best first: those that keep the clip within its length, in a long pause, and late."""
    for latest in (aim, window.end):
        scored = []
        for gap in gaps:
            margin = min(_PAUSE_MARGIN, gap.seconds / 2)
            time = min(latest, gap.end - margin)
            if time >= max(window.start, gap.start + margin - 1e-6):
                score = min(gap.seconds, _LONG_PAUSE) + (time - aim) / window.seconds / 2
                scored.append((score, time, gap))
        yield from (_Option(time, gap, is_shot_change=False) for _, time, gap in sorted(scored, reverse=True))


def _quietest_instant(window: Span, pauses: Pauses) -> float:
    """In unbroken speech, it lies between words."""
    loudness = uniform_filter1d(pauses.samples(window) ** 2, SAMPLE_RATE // 8)
    return window.start + int(loudness.argmin()) / SAMPLE_RATE
