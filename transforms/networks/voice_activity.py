"""Where there is speech, by Silero's voice detector."""

import itertools

import numpy as np

from gift.schemas.types import SAMPLE_RATE, Span

_FEWEST_SAMPLES = SAMPLE_RATE // 10
_SHORTEST_SPEECH_MS = 150
_PEAK = 0.5  # The detector misses very quiet recordings, so they are brought up to this,
_MOST_GAIN = 30  # but by no more than about 30 dB.
_QUIET_SECONDS = 5
_QUIET_SHARE = 0.1  # Of the level of the sound that follows.
_LEAD_SECONDS = 2


def speech_spans(samples: np.ndarray, *, min_silence: float = 0.25, pad: float = 0.1) -> list[Span]:
    from faster_whisper.vad import VadOptions, get_speech_timestamps

    if len(samples) < _FEWEST_SAMPLES:
        return []
    options = VadOptions(
        min_speech_duration_ms=_SHORTEST_SPEECH_MS,
        min_silence_duration_ms=int(min_silence * 1000),
        speech_pad_ms=int(pad * 1000),
    )
    peak = max(float(np.abs(samples).max()), 1e-9)
    gain = float(np.clip(_PEAK / peak, 1, _MOST_GAIN))
    spans = []
    for first, last in itertools.pairwise([*_fresh_starts(samples), len(samples)]):
        for found in get_speech_timestamps(samples[first:last].astype(np.float32) * gain, options):
            spans.append(Span((first + found["start"]) / SAMPLE_RATE, (first + found["end"]) / SAMPLE_RATE))
    return spans


def _fresh_starts(samples: np.ndarray) -> list[int]:
    """After a long quiet the detector's state stops hearing speech, so it starts anew just before the next sound."""
    seconds = len(samples) // SAMPLE_RATE
    levels = samples[: seconds * SAMPLE_RATE].reshape(-1, SAMPLE_RATE).std(1)
    starts = [0]
    for second in range(_QUIET_SECONDS + 1, seconds):
        before = levels[second - 1 - _QUIET_SECONDS : second - 1]  # The sound may begin within the second between.
        if before.max() < _QUIET_SHARE * levels[second]:
            starts.append((second - _LEAD_SECONDS) * SAMPLE_RATE)
    return starts
