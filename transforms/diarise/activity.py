"""When each voice of a clip is active, from the segmentation of overlapping windows."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.optimize import linear_sum_assignment

from gift.schemas.types import SAMPLE_RATE, Span, Timed
from gift.transforms.networks.speaker_segmentation import FIRST_FRAME_SECONDS, FRAME_SECONDS, WINDOW_SECONDS

_STEP_FRAMES = 148  # About 2.5 s, so each instant is judged four times.
_FRAMES_TO_MATCH = 3
_SMOOTHING_FRAMES = 9
_BRIDGED_SECONDS, _SHORTEST_SECONDS = 0.3, 0.15
_LEAST_SHARE_IN_WINDOW = 0.6


class Window(NamedTuple):
    first_frame: int
    probabilities: np.ndarray  # [frames, voices of this window]


def segment_windows(samples: np.ndarray, segment: Callable[[np.ndarray], np.ndarray]) -> list[Window]:
    frame, length = round(FRAME_SECONDS * SAMPLE_RATE), WINDOW_SECONDS * SAMPLE_RATE
    last = max(0, -(-(len(samples) - length) // frame))
    firsts = [*range(0, last, _STEP_FRAMES), last]
    return [Window(first, segment(samples[first * frame : first * frame + length])) for first in firsts]


def speech_runs(windows: Sequence[Window]) -> list[Span]:
    """Each unbroken stretch of one voice, in seconds from the clip's start. Those of two voices may overlap."""
    chains = ndimage.uniform_filter1d(_chained(windows), _SMOOTHING_FRAMES, axis=0)
    # Windows agree on how many speak more often than on who does.
    speaking = np.round(chains.sum(1, keepdims=True))
    ranks = np.argsort(np.argsort(-chains, axis=1), axis=1)
    return sorted((run for active in (ranks < speaking).T for run in _runs(active)), key=lambda run: run.start)


def possible_changes(windows: Sequence[Window]) -> list[float]:
    """When any one window hears another voice take over, or a pause. The other windows may have outvoted it."""
    times = []
    for first_frame, probabilities in windows:
        smooth = ndimage.uniform_filter1d(probabilities, _SMOOTHING_FRAMES, axis=0)
        voiced = np.flatnonzero(smooth.sum(1) > 0.5)
        is_change = (np.diff(smooth[voiced].argmax(1)) != 0) | (np.diff(voiced) > 1)
        frames = first_frame + (voiced[:-1] + voiced[1:] + 1)[is_change] / 2
        times += (FIRST_FRAME_SECONDS + frames * FRAME_SECONDS).tolist()
    return sorted(times)


def sameness(windows: Sequence[Window], spans: Sequence[Timed]) -> Iterator[tuple[int, int, float]]:
    """For two spans that some window holds: how often it gives them to one voice, from 0 to 1."""
    alone = [_frames_alone(span, spans) for span in spans]
    agreed, judged = np.zeros((2, len(spans), len(spans)))
    for first_frame, probabilities in windows:
        profiles = np.zeros((len(spans), probabilities.shape[1]))
        for at, frames in enumerate(alone):
            inside = frames[(frames >= first_frame) & (frames < first_frame + len(probabilities))]
            if len(inside) > _LEAST_SHARE_IN_WINDOW * len(frames):
                profiles[at] = probabilities[inside - first_frame].mean(0)
        agreed += profiles @ profiles.T
        judged += np.outer(profiles.sum(1), profiles.sum(1))
    for one, other in np.argwhere(np.triu(judged, 1) > 0.25).tolist():
        yield one, other, round(float(agreed[one, other] / judged[one, other]), 3)


def _chained(windows: Sequence[Window]) -> np.ndarray:
    """[frames, chains] mean probabilities. A chain follows a voice for as long as the windows' overlaps show it."""
    frames = windows[-1].first_frame + len(windows[-1].probabilities)
    sums, counts = np.zeros((frames, 1)), np.zeros((frames, 1))
    for first_frame, probabilities in windows:
        here = slice(first_frame, first_frame + len(probabilities))
        shared = probabilities.T @ (sums[here] / np.maximum(counts[here], 1))
        chain_of = dict(zip(*linear_sum_assignment(shared, maximize=True), strict=True))
        for voice in np.flatnonzero(probabilities.max(0) > 0.2):
            if voice not in chain_of or shared[voice, chain_of[voice]] < _FRAMES_TO_MATCH:
                chain_of[voice] = sums.shape[1]
                sums = np.column_stack([sums, np.zeros(frames)])
            sums[here, chain_of[voice]] += probabilities[:, voice]
        counts[here] += 1
    return sums / counts


def _runs(active: np.ndarray) -> list[Span]:
    runs: list[Span] = []
    for (frames,) in ndimage.find_objects(ndimage.label(active)[0]):
        start, end = (FIRST_FRAME_SECONDS + frame * FRAME_SECONDS for frame in (frames.start, frames.stop))
        if runs and start - runs[-1].end < _BRIDGED_SECONDS:
            start = runs.pop().start
        runs.append(Span(start, end))
    return [run for run in runs if run.seconds >= _SHORTEST_SECONDS]


def _frames_alone(span: Timed, spans: Sequence[Timed]) -> np.ndarray:
    frames = np.arange(
        *(max(0, round((time - FIRST_FRAME_SECONDS) / FRAME_SECONDS)) for time in (span.start, span.end))
    )
    times = FIRST_FRAME_SECONDS + (frames + 0.5) * FRAME_SECONDS
    is_alone = np.ones(len(frames), bool)
    for other in spans:
        if other is not span:
            is_alone &= (times < other.start) | (times > other.end)
    return frames[is_alone]
