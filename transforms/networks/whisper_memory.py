"""Encodes several sounds for one run of Whisper's decoder, and spends on each only as much as it is long.

Whisper needs its window filled up to 30 s with silence, and repeats itself without that. But the silence's states
hardly depend on the speech before it. So they are computed once, and a short sound attends to those. Unlike packing
clips into one window, this lets nothing of one sound reach another.
"""

import math
import threading
from collections.abc import Sequence

import numpy as np

from gift.runtime.thread_pool import map_in_pool
from gift.schemas.types import SAMPLE_RATE
from gift.transforms.networks.whisper_engine import Array, Engine, Memory

_SAMPLES_A_STATE = 320
_OWN_SILENCE_STATES = 75  # Those just after the speech do depend on it.
_WORTH_SHORTENING = 0.85  # Of the window.
_SILENCE_STRIDE = 4  # The decoder takes one state of silence for this many.
_ALIGNMENT = 64  # With rows of a multiple of this, sums run in one order however far a row is filled up.
_STATES_A_BATCH_ON_A_CPU, _STATES_A_BATCH_ON_A_GPU = 6144, 98304
_MASKED = -1e4


class WindowEncoder:
    def __init__(self, engine: Engine, *, shortens: bool) -> None:
        from faster_whisper.feature_extractor import FeatureExtractor

        self._engine = engine
        self._shortens = shortens and engine.is_on_cpu
        self._window = engine.config.max_source_positions
        self._extractor = FeatureExtractor(engine.config.num_mel_bins)
        self._lock = threading.Lock()
        self._silence: tuple[Sequence[Array], Sequence[Array]] | None = None

    def batches(self, sounds: Sequence[np.ndarray]) -> list[list[int]]:
        """Indices of the sounds, in groups of like length that are small enough to encode together."""
        most = _STATES_A_BATCH_ON_A_CPU if self._engine.is_on_cpu else _STATES_A_BATCH_ON_A_GPU
        groups: list[list[int]] = []
        for at in sorted(range(len(sounds)), key=lambda at: -len(sounds[at])):
            if not groups or (len(groups[-1]) + 1) * self._row_length(sounds[groups[-1][0]]) > most:
                groups.append([])
            groups[-1].append(at)
        return groups

    def __call__(self, sounds: Sequence[np.ndarray]) -> Memory:
        """Of sounds of up to 30 s."""
        config, length = self._engine.config, max(map(self._row_length, sounds))
        heads = config.decoder_attention_heads
        shape = (len(sounds), heads, length, config.d_model // heads)
        keys_and_values = [self._engine.zeros(shape) for _ in range(2 * config.decoder_layers)]
        memory = Memory(self._engine.zeros((len(sounds), length)) + _MASKED, keys_and_values)
        map_in_pool(lambda row: self._fill(memory, row, sounds[row]), range(len(sounds)))
        return memory

    def _fill(self, memory: Memory, row: int, samples: np.ndarray) -> None:
        states = self._own_states(samples)
        thinned_silence, padding = self._silence_from(states) if states < self._window else ((), ())
        cross, _ = self._engine.encode(self._mel(samples, states), padding)
        for target, own in zip(memory.keys_and_values, cross, strict=True):
            target[row, :, :states] = own
        memory.bias[row, :states] = 0
        if thinned_silence:
            rest = slice(states, states + thinned_silence[0].shape[1])
            for target, silence in zip(memory.keys_and_values, thinned_silence, strict=True):
                target[row, :, rest] = silence
            memory.bias[row, rest] = math.log(_SILENCE_STRIDE)

    def _silence_from(self, state: int) -> tuple[Sequence[Array], Sequence[Array]]:
        """The rest of the window, for the decoder and for the encoder."""
        with self._lock:
            if self._silence is None:
                cross, own = self._engine.encode(self._mel(_stand_in_for_speech(), self._window))
                self._silence = [np.ascontiguousarray(part[:, ::_SILENCE_STRIDE]) for part in cross], own
        thinned, own = self._silence
        return [part[:, state // _SILENCE_STRIDE :] for part in thinned], [part[:, state:] for part in own]

    def _own_states(self, samples: np.ndarray) -> int:
        states = _rounded_up(len(samples) / _SAMPLES_A_STATE + _OWN_SILENCE_STATES, _SILENCE_STRIDE)
        return states if self._shortens and states < _WORTH_SHORTENING * self._window else self._window

    def _row_length(self, samples: np.ndarray) -> int:
        states = self._own_states(samples)
        return _rounded_up(states + (self._window - states) / _SILENCE_STRIDE, _ALIGNMENT)

    def _mel(self, samples: np.ndarray, states: int) -> np.ndarray:
        padded = np.pad(samples, (0, max(0, states * _SAMPLES_A_STATE - len(samples))))
        return self._extractor(padded)[:, : 2 * states]


def _rounded_up(value: float, multiple: int) -> int:
    return math.ceil(value / multiple) * multiple


def _stand_in_for_speech() -> np.ndarray:
    """A second of a low voice's harmonics. Its loudness sets the level of the silence after it."""
    seconds = np.arange(SAMPLE_RATE) / SAMPLE_RATE
    harmonics = np.arange(1, 30)[:, None]
    voice = (np.sin(2 * np.pi * harmonics * (140 - 20 * seconds) * seconds) / harmonics).sum(0)
    return (0.05 * voice * np.sin(3 * np.pi * seconds) ** 2).astype(np.float32)
