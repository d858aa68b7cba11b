"""The pauses in a stretch of sound, and whether another voice speaks after one."""

import functools
from collections.abc import Callable

import numpy as np

from gift.schemas.types import Span
from gift.transforms.networks.speaker_segmentation import (
    FIRST_FRAME_SECONDS,
    FRAME_SECONDS,
    WINDOW_SECONDS,
    SpeakerSegmentation,
)
from gift.transforms.networks.voice_activity import speech_spans

Sound = Callable[[float, float], np.ndarray]  # 16-bit samples, from a start to an end.

_CONTEXT_SECONDS = 2  # The voice detector needs it at both edges.
_SHORTEST_PAUSE = 0.04
_TURN_LAPSES = 3  # Seconds of silence, after which even the same voice starts a new turn.
_WINDOW_STEP = WINDOW_SECONDS / 2  # Pauses near each other share a window.
_VOICE_SECONDS = 1.0  # Heard on each side of a pause,
_LEAST_VOICE_SECONDS = 0.3  # of which one voice must fill this much.


class Pauses:
    def __init__(self, sound: Sound) -> None:
        self._sound = sound
        self._segmentation = functools.cache(SpeakerSegmentation)
        self._voices_from = functools.lru_cache(maxsize=16)(self._segmented)

    def samples(self, span: Span) -> np.ndarray:
        return self._sound(span.start, span.end).astype(np.float32) / 32768

    def around(self, window: Span) -> list[Span]:
        heard = Span(max(0, window.start - _CONTEXT_SECONDS), window.end + _CONTEXT_SECONDS)
        samples = self.samples(heard)
        speech = speech_spans(samples, min_silence=0.12, pad=0.03) if samples.any() else []
        edges = [heard.start, *(heard.start + time for span in speech for time in (span.start, span.end)), heard.end]
        return [gap for gap in map(Span, edges[::2], edges[1::2]) if gap.seconds > _SHORTEST_PAUSE]

    def ends_a_turn(self, pause: Span) -> bool:
        if pause.seconds >= _TURN_LAPSES:
            return True
        centred = (pause.start + pause.end - WINDOW_SECONDS) / 2
        start = max(0, round(centred / _WINDOW_STEP)) * _WINDOW_STEP
        voices = self._voices_from(start)
        times = start + FIRST_FRAME_SECONDS + FRAME_SECONDS * np.arange(len(voices))
        before = _main_voice(voices[(times >= pause.start - _VOICE_SECONDS) & (times < pause.start)])
        after = _main_voice(voices[(times >= pause.end) & (times < pause.end + _VOICE_SECONDS)])
        return before is not None and after is not None and before != after

    def _segmented(self, start: float) -> np.ndarray:
        return self._segmentation()(self.samples(Span(start, start + WINDOW_SECONDS)))


def _main_voice(voices: np.ndarray) -> int | None:
    seconds = voices.sum(0) * FRAME_SECONDS
    return int(seconds.argmax()) if seconds.max() >= _LEAST_VOICE_SECONDS else None
