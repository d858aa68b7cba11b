"""Where there is speech, by Silero's voice detector."""

import numpy as np

from gift.schemas.types import SAMPLE_RATE, Span


def speech_spans(samples: np.ndarray, *, min_silence: float = 0.25, pad: float = 0.1) -> list[Span]:
    from faster_whisper.vad import VadOptions, get_speech_timestamps

    if len(samples) < SAMPLE_RATE // 10:
        return []
    options = VadOptions(
        min_speech_duration_ms=150, min_silence_duration_ms=int(min_silence * 1000), speech_pad_ms=int(pad * 1000)
    )
    # The detector misses very quiet recordings, so bring them up, by 30 dB at most.
    gain = float(np.clip(0.5 / max(float(np.abs(samples).max()), 1e-9), 1, 30))
    starts = _fresh_starts(samples)
    return [
        Span((first + span["start"]) / SAMPLE_RATE, (first + span["end"]) / SAMPLE_RATE)
        for first, last in zip(starts, [*starts[1:], len(samples)], strict=True)
        for span in get_speech_timestamps(samples[first:last].astype(np.float32) * gain, options)
    ]


def _fresh_starts(samples: np.ndarray) -> list[int]:
    """After a long quiet the detector's state stops hearing speech, so it starts anew just before the next sound."""
    levels = samples[: len(samples) // SAMPLE_RATE * SAMPLE_RATE].reshape(-1, SAMPLE_RATE).std(1)
    return [
        0,
        *((at - 2) * SAMPLE_RATE for at in range(6, len(levels)) if levels[at - 6 : at - 1].max() < 0.1 * levels[at]),
    ]
