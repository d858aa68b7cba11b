"""The stretches of a sound that are worth giving to a tagger. Times are from the start of the sound."""

import itertools
import math
from collections.abc import Iterable, Iterator

import numpy as np

from gift.schemas.types import SAMPLE_RATE, Span, Timed
from gift.transforms.perceive.power import power_by_step

_AUDIBLE_DBFS = -42
_STEPS_A_SECOND = 10


def audible_windows(
    samples: np.ndarray, apart_from: Iterable[Timed], longest: float, least_audible: float
) -> Iterator[Span]:
    """Each is trimmed to where the sound is."""
    for gap in _gaps(apart_from, len(samples) / SAMPLE_RATE):
        edges = np.linspace(gap.start, gap.end, math.ceil(gap.seconds / longest) + 1).tolist()
        for start, end in itertools.pairwise(edges):
            power = power_by_step(sound_of(samples, Span(start, end)), SAMPLE_RATE // _STEPS_A_SECOND)
            audible = np.flatnonzero(power > 10 ** (_AUDIBLE_DBFS / 10)).tolist()
            if len(audible) >= least_audible * _STEPS_A_SECOND:
                yield Span(start + audible[0] / _STEPS_A_SECOND, start + (audible[-1] + 1) / _STEPS_A_SECOND)


def sound_of(samples: np.ndarray, span: Timed) -> np.ndarray:
    return samples[round(span.start * SAMPLE_RATE) : round(span.end * SAMPLE_RATE)]


def _gaps(spans: Iterable[Timed], seconds: float) -> Iterator[Span]:
    start = 0.0
    for span in [*sorted(spans, key=lambda span: span.start), Span(seconds, seconds)]:
        if span.start > start:
            yield Span(start, span.start)
        start = max(start, span.end)
