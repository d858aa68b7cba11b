"""Pitch, loudness and pace of an utterance, against the same speaker's other utterances in the whole source."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from gift.schemas.cues import Cue
from gift.schemas.labels import VoiceLabel
from gift.schemas.types import SAMPLE_RATE
from gift.transforms.elements import Utterance
from gift.transforms.perceive.power import power_by_step

T = TypeVar("T")
LINES_FOR_A_NORM = 2

_WINDOW, _HOP, _FFT_SIZE = 512, 160, 1024
_SHORTEST_LAG, _LONGEST_LAG = SAMPLE_RATE // 500, SAMPLE_RATE // 60
_YIN_THRESHOLD = 0.2
_QUIETEST_VOICED = 0.01  # Of the loudest step's energy.
_FEWEST_VOICED_STEPS, _FEWEST_WORDS = 15, 5
_POWER_STEP, _LOUDNESS_PERCENTILE = 400, 80


class _Scale(NamedTuple):
    noticeable: float  # A difference that a listener notices at once.
    above: VoiceLabel
    below: VoiceLabel


_SCALES = {
    Cue.PITCH: _Scale(3.0, VoiceLabel.HIGHER, VoiceLabel.LOWER),
    Cue.LOUDNESS: _Scale(5.0, VoiceLabel.LOUDER, VoiceLabel.QUIETER),
    Cue.PACE: _Scale(float(np.log(1.35)), VoiceLabel.FASTER, VoiceLabel.SLOWER),
}


class Prosody(NamedTuple):
    pitch: float  # Semitones above 100 Hz; NaN where nothing is voiced.
    loudness: float  # dBFS.
    pace: float  # Log of letters a second; NaN where the words are too few to tell.


class Norms(Generic[T]):
    """What was measured of each speaker's lines. A line whose speaker is unsure has no norm, and is part of none."""

    def __init__(self, measured: Iterable[tuple[Utterance, T]]) -> None:
        self._by_speaker: dict[str, list[tuple[Utterance, T]]] = defaultdict(list)
        for line, measures in measured:
            if line.speaker:
                self._by_speaker[line.speaker].append((line, measures))

    def others(self, line: Utterance) -> list[T]:
        lines = self._by_speaker.get(line.speaker or "", [])
        return [measures for other, measures in lines if other.end <= line.start or other.start >= line.end]


def pitch_hertz(samples: np.ndarray) -> np.ndarray:
    """The fundamental of each voiced 10 ms step, by YIN (de Cheveigné and Kawahara, 2002)."""
    if len(samples) < _WINDOW + _LONGEST_LAG:
        return np.zeros(0)
    frames = np.lib.stride_tricks.sliding_window_view(samples.astype(np.float64), _WINDOW + _LONGEST_LAG)[::_HOP]
    spectrum = np.fft.rfft(frames, _FFT_SIZE) * np.fft.rfft(frames[:, :_WINDOW], _FFT_SIZE).conj()
    running = np.pad(np.cumsum(frames**2, 1), ((0, 0), (1, 0)))
    energy = running[:, _WINDOW:] - running[:, :-_WINDOW]
    difference = (energy[:, :1] + energy - 2 * np.fft.irfft(spectrum)[:, : _LONGEST_LAG + 1])[:, 1:]
    normalised = difference * np.arange(1, _LONGEST_LAG + 1) / (np.cumsum(difference, 1) + 1e-12)
    dips = (normalised[:, :-1] < _YIN_THRESHOLD) & (normalised[:, :-1] <= normalised[:, 1:])
    dips[:, : _SHORTEST_LAG - 1] = False
    voiced = dips.any(1) & (energy[:, 0] > _QUIETEST_VOICED * energy[:, 0].max())
    return SAMPLE_RATE / (dips[voiced].argmax(1) + 1)


def measure_prosody(samples: np.ndarray, text: str, word_count: int) -> Prosody:
    pitch = pace = np.nan
    if len(hertz := pitch_hertz(samples)) >= _FEWEST_VOICED_STEPS:
        pitch = float(12 * np.log2(np.median(hertz) / 100))
    if word_count >= _FEWEST_WORDS and not any(sign.isdigit() for sign in text):  # Digits hide their length in speech.
        letters = max(1, sum(map(str.isalpha, text)))
        pace = float(np.log(letters * SAMPLE_RATE / len(samples)))
    power = np.percentile(power_by_step(samples, _POWER_STEP), _LOUDNESS_PERCENTILE)
    return Prosody(pitch=pitch, loudness=float(10 * np.log10(power + 1e-10)), pace=pace)


def deviations(own: Prosody, others: Sequence[Prosody]) -> dict[Cue, VoiceLabel]:
    """Each measure that stands out from the median of the others."""
    found = {}
    for cue, scale in _SCALES.items():
        norm = [value for other in others if not math.isnan(value := getattr(other, cue))]
        if len(norm) < LINES_FOR_A_NORM:
            continue
        change = getattr(own, cue) - np.median(norm)
        if abs(change) >= scale.noticeable:
            found[cue] = scale.above if change > 0 else scale.below
    return found
