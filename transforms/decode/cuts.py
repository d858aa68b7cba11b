"""Where shots change, and where a long source is cut into clips."""

from collections.abc import Callable, Iterable, Sequence

import cv2
import numpy as np
from scipy.ndimage import median_filter, uniform_filter1d

from gift.schemas.types import SAMPLE_RATE, Span
from gift.transforms.networks.voice_activity import speech_spans

_SLACK = 1.1  # A source this near the clip length stays whole.
_SHORTEST_TAIL = 0.1  # Of the clip length.
_SHARP_CHANGE = 12  # Mean change of a pixel, out of 255.
_OVER_NEIGHBOURS, _NEIGHBOURS = 4, 9
_CONTEXT_SECONDS = 2  # The voice detector needs it at both edges.
_SHORTEST_PAUSE = 0.04
_PAUSE_MARGIN = 0.5


def shot_changes(times: Sequence[float], jpegs: Iterable[bytes]) -> list[float]:
    """Times of frames that differ sharply from the one before, and far more than their neighbours do."""
    changes, previous = [], None
    for jpeg in jpegs:
        small = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_REDUCED_COLOR_8)
        small = cv2.resize(small, (24, 24), interpolation=cv2.INTER_AREA).astype(np.float32)
        changes.append(0.0 if previous is None else float(np.abs(small - previous).mean()))
        previous = small
    jumps = np.array(changes)
    if not changes:
        return []
    usual = median_filter(jumps, _NEIGHBOURS, mode="mirror")
    sharp = (jumps > _SHARP_CHANGE) & (jumps > _OVER_NEIGHBOURS * usual)
    return [times[index] for index in np.flatnonzero(sharp).tolist()]


def plan_clips(
    seconds: float, shots: Sequence[float], sound: Callable[[float, float], np.ndarray], length: float
) -> list[Span]:
    cuts = [0.0]
    while seconds - cuts[-1] > length * _SLACK:
        latest = min(cuts[-1] + length * _SLACK, seconds - length * _SHORTEST_TAIL)
        window = Span(cuts[-1] + length / 2, latest)
        cuts.append(round(_best_cut(window, cuts[-1] + length, shots, sound), 3))
    return [Span(start, end) for start, end in zip(cuts, [*cuts[1:], seconds], strict=True)]


def _best_cut(window: Span, aim: float, shots: Sequence[float], sound: Callable[[float, float], np.ndarray]) -> float:
    """A shot change in a pause; else a long pause; else the quietest instant, which lies between words."""
    heard = Span(max(0, window.start - _CONTEXT_SECONDS), window.end + _CONTEXT_SECONDS)
    samples = sound(heard.start, heard.end).astype(np.float32) / 32768
    speech = speech_spans(samples, min_silence=0.12, pad=0.03) if samples.any() else []
    edges = [heard.start, *(heard.start + time for span in speech for time in (span.start, span.end)), heard.end]
    pauses = [gap for gap in map(Span, edges[::2], edges[1::2]) if gap.seconds > _SHORTEST_PAUSE]
    for latest in (min(aim, window.end), window.end):
        allowed = Span(window.start, latest)
        if quiet_shots := [t for t in shots if allowed.holds(t) and any(pause.holds(t) for pause in pauses)]:
            return quiet_shots[-1]
        options = []
        for pause in pauses:
            margin = min(_PAUSE_MARGIN, pause.seconds / 2)
            time = min(latest, pause.end - margin)
            if allowed.holds(time) and time >= pause.start + margin - 1e-6:
                options.append((min(pause.seconds, 1) + (time - aim) / window.seconds / 2, time))
        if options:
            return max(options)[1]
    loudness = uniform_filter1d(samples**2, SAMPLE_RATE // 8)
    first, last = (int((time - heard.start) * SAMPLE_RATE) for time in (window.start, window.end))
    return window.start + int(loudness[first:last].argmin()) / SAMPLE_RATE
