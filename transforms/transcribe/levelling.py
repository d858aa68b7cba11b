"""Finds a clip's speech, and brings a quiet speaker up beside a loud one."""

import itertools
from typing import NamedTuple

import numpy as np

from gift.schemas.types import SAMPLE_RATE, Span
from gift.transforms.networks.voice_activity import speech_spans

_SHORTEST_GAP = 1.5  # Seconds.
_FAR_QUIETER = 0.1  # Of the loudest level: 20 dB down.
_BROUGHT_UP_TO = 0.5


class Speech(NamedTuple):
    """A clip's sound, and where a voice was detected in it."""

    samples: np.ndarray
    spans: list[Span]


def levelled_speech(samples: np.ndarray) -> Speech:
    """The detector and Whisper both scale by the loudest sound, beside which a quiet voice is lost."""
    spans = speech_spans(samples)
    if not len(samples):
        return Speech(samples, spans)
    edges = [0.0, *itertools.chain.from_iterable((span.start, span.end) for span in spans), len(samples) / SAMPLE_RATE]
    peak = np.abs(samples).max()
    for gap in map(Span, edges[::2], edges[1::2]):
        if gap.seconds >= _SHORTEST_GAP and 0 < np.abs(samples[_within(gap)]).max() < _FAR_QUIETER * peak:
            spans += [Span(gap.start + own.start, gap.start + own.end) for own in speech_spans(samples[_within(gap)])]
    levels = [float(samples[_within(span)].std()) for span in spans]
    levelled = samples.copy()
    for span, level in zip(spans, levels, strict=True):
        if 0 < level < _FAR_QUIETER * max(levels):
            levelled[_within(span)] *= _BROUGHT_UP_TO * max(levels) / level
    return Speech(levelled, sorted(spans, key=lambda span: span.start))


def _within(span: Span) -> slice:
    return slice(round(span.start * SAMPLE_RATE), round(span.end * SAMPLE_RATE))
