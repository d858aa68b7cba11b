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
    found = get_speech_timestamps(samples.astype(np.float32) * gain, options)
    return [Span(span["start"] / SAMPLE_RATE, span["end"] / SAMPLE_RATE) for span in found]
