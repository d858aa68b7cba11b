"""Pitch, loudness and pace of an utterance, against the same speaker's other utterances."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gift.schemas.types import SAMPLE_RATE

_WINDOW, _HOP = 512, 160
_SHORTEST_LAG, _LONGEST_LAG = SAMPLE_RATE // 500, SAMPLE_RATE // 60
# Differences that a listener notices at once: 3 semitones, 5 dB, and a third faster or slower.
_NOTICED = {"pitch": 3.0, "loudness": 5.0, "pace": float(np.log(1.35))}
_LABELS = {"pitch": ("higher", "lower"), "loudness": ("louder", "quieter"), "pace": ("faster", "slower")}


class Prosody(NamedTuple):
    pitch: float  # Semitones above 100 Hz; NaN where nothing is voiced.
    loudness: float  # dBFS.
    pace: float  # Log of letters a second; NaN where the words are too few to tell.


def pitch_hertz(samples: np.ndarray) -> np.ndarray:
    """The fundamental of each voiced 10 ms step, by YIN (de Cheveigné and Kawahara, 2002)."""
    if len(samples) < _WINDOW + _LONGEST_LAG:
        return np.zeros(0)
    frames = np.lib.stride_tricks.sliding_window_view(samples.astype(np.float64), _WINDOW + _LONGEST_LAG)[::_HOP]
    spectrum = np.fft.rfft(frames, 1024) * np.fft.rfft(frames[:, :_WINDOW], 1024).conj()
    running = np.pad(np.cumsum(frames**2, 1), ((0, 0), (1, 0)))
    energy = running[:, _WINDOW:] - running[:, :-_WINDOW]
    difference = (energy[:, :1] + energy - 2 * np.fft.irfft(spectrum)[:, : _LONGEST_LAG + 1])[:, 1:]
    normalised = difference * np.arange(1, _LONGEST_LAG + 1) / (np.cumsum(difference, 1) + 1e-12)
    dips = (normalised[:, :-1] < 0.2) & (normalised[:, :-1] <= normalised[:, 1:])
    dips[:, : _SHORTEST_LAG - 1] = False
    voiced = dips.any(1) & (energy[:, 0] > 0.01 * energy[:, 0].max())
    return SAMPLE_RATE / (dips[voiced].argmax(1) + 1)


def measure_prosody(samples: np.ndarray, text: str, word_count: int) -> Prosody:
    hertz = pitch_hertz(samples)
    power = np.square(samples[: len(samples) // 400 * 400]).reshape(-1, 400).mean(1)
    countable = word_count >= 5 and not any(sign.isdigit() for sign in text)
    return Prosody(
        pitch=float(12 * np.log2(np.median(hertz) / 100)) if len(hertz) >= 15 else np.nan,
        loudness=float(10 * np.log10(np.percentile(power, 80) + 1e-10)),
        pace=float(np.log(max(1, sum(map(str.isalpha, text))) * SAMPLE_RATE / len(samples))) if countable else np.nan,
    )


def departures(own: Prosody, others: Sequence[Prosody]) -> Iterator[tuple[str, str]]:
    """(cue, label) for each measure that stands out. A norm needs two other utterances."""
    for cue, value in own._asdict().items():
        norm = [known for other in others if not np.isnan(known := getattr(other, cue))]
        if len(norm) >= 2 and abs(change := value - np.median(norm)) >= _NOTICED[cue]:
            yield cue, _LABELS[cue][int(change < 0)]
