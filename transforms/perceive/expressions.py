"""From single readings of a face to stretches of one expression."""

import itertools
from collections.abc import Iterator

import numpy as np

from gift.schemas.labels import Emotion
from gift.schemas.types import Span

_HOLDS_FOR = 1.6  # Seconds that a reading stands for want of another.
_BRIEFEST = 0.3
# A talking face passes through shapes that read as surprise, anger or fear, so those must be read twice in a row.
_BELIEVED_AT_ONCE = (Emotion.HAPPY, Emotion.NEUTRAL)
_PIXELS_FOR_ANY_EXPRESSION = 64


def is_too_small_for(label: str, face_pixels: float) -> bool:
    """In a small, moving face, blur passes for a frown or a gape. A smile still shows."""
    return face_pixels < _PIXELS_FOR_ANY_EXPRESSION and label not in _BELIEVED_AT_ONCE


def confident_stretches(
    times: list[float], probabilities: np.ndarray, labels: list[str], threshold: float, until: float
) -> Iterator[tuple[Span, np.ndarray]]:
    """Stretches over which one expression stays above the threshold, each with its mean distribution."""
    ends = [min(after, time + _HOLDS_FOR) for time, after in zip(times, [*times[1:], until], strict=True)]
    gaps_so_far = np.cumsum([0, *(end < after for end, after in zip(ends, times[1:], strict=False))])
    lengths = np.subtract(ends, times) + 1e-6
    likeliest = probabilities.argmax(1)
    for (label, _), run in itertools.groupby(range(len(times)), lambda at: (likeliest[at], gaps_so_far[at])):
        members = list(run)
        # Single readings are noisy, so a stretch is judged by its mean, and sheds its weaker end until that is sure.
        while members and (mean := np.average(probabilities[members], 0, lengths[members]))[label] < threshold:
            starts_weaker = probabilities[members[0], label] < probabilities[members[-1], label]
            members.pop(0 if starts_weaker else -1)
        if not members:
            continue
        is_confirmed = len(members) > 1 or labels[label] in _BELIEVED_AT_ONCE
        if len(times) == 1 or (is_confirmed and lengths[members].sum() >= _BRIEFEST):
            yield Span(times[members[0]], ends[members[-1]]), mean


def outside(stretch: Span, gaps: list[Span]) -> list[Span]:
    """What the gaps, which are in time order, leave of a stretch; slivers aside."""
    within = [gap for gap in gaps if gap.overlap(stretch) > 0]
    starts = [stretch.start, *(gap.end for gap in within)]
    ends = [*(gap.start for gap in within), stretch.end]
    return [piece for piece in map(Span, starts, ends) if piece == stretch or piece.seconds >= _BRIEFEST]
