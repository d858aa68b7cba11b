"""Made-up applause, music, noise and rooms. The real data has too few of each to fit on alone."""

import numpy as np
from scipy import signal

from gift.schemas.types import SAMPLE_RATE

_CLAP_SAMPLES = 400
_MINOR_SCALE = np.array([0, 2, 3, 5, 7, 8, 10, 12, 14, 15, 17, 19])


def noise(seconds: float, random: np.random.Generator) -> np.ndarray:
    """Anything from a hiss to a rumble, with a resonance."""
    tilted = signal.lfilter([1], [1, -random.uniform(0, 0.99)], random.normal(size=int(seconds * SAMPLE_RATE)))
    resonance = signal.iirpeak(random.uniform(200, 3000), random.uniform(0.7, 3), fs=SAMPLE_RATE)
    return tilted + random.uniform(0, 4) * signal.lfilter(*resonance, tilted)


def applause(seconds: float, random: np.random.Generator) -> np.ndarray:
    length = int(seconds * SAMPLE_RATE)
    sound = np.zeros(length + _CLAP_SAMPLES)
    for _ in range(random.integers(8, 60)):
        hands = signal.iirpeak(random.uniform(700, 2800), random.uniform(1, 4), fs=SAMPLE_RATE)
        clap = signal.lfilter(*hands, _dying_noise(_CLAP_SAMPLES, random.uniform(20, 70), random))
        clap *= random.lognormal(0, 0.6)
        times = np.cumsum(random.normal(random.uniform(0.18, 0.32), 0.015, 60)) - random.uniform(0, 0.3)
        for start in (times[(times > 0) & (times < seconds)] * SAMPLE_RATE).astype(int):
            sound[start : start + _CLAP_SAMPLES] += clap
    return in_a_room(sound[:length], random, wetness=0.1)


def music(seconds: float, random: np.random.Generator) -> np.ndarray:
    """A few voices that wander over one scale, in time."""
    length = int(seconds * SAMPLE_RATE)
    sound, beat, key = np.zeros(length), random.uniform(0.18, 0.6), random.uniform(55, 110)
    for _ in range(random.integers(2, 5)):
        times = np.arange(int(beat * random.choice([1, 2, 4]) * SAMPLE_RATE)) / SAMPLE_RATE
        envelope = np.minimum(1, times / random.choice([0.005, 0.1])) * np.exp(-times * random.uniform(0, 7))
        lowest = key * 2.0 ** random.integers(4)
        partials = random.uniform(0.2, 1, 8) / np.arange(1, 9) ** random.uniform(0.5, 2)
        for start in range(0, length, len(times)):
            pitches = lowest * 2 ** (random.choice(_MINOR_SCALE) / 12) * np.arange(1, 9)
            phases = np.outer(2 * np.pi * pitches, times).astype(np.float32)
            note = (partials * (pitches < SAMPLE_RATE / 2)) @ np.sin(phases)
            sound[start : start + len(times)] += (note * envelope)[: length - start]
    return in_a_room(sound, random)


def in_a_room(samples: np.ndarray, random: np.random.Generator, wetness: float = 0.05) -> np.ndarray:
    """With an echo, through a narrower band."""
    echo = _dying_noise(6000, random.uniform(200, 1200), random) * random.uniform(0, wetness)
    echo[0] = 1
    edges = [random.uniform(50, 300), random.uniform(3400, 7800)]
    band = signal.butter(2, edges, "bandpass", fs=SAMPLE_RATE, output="sos")
    return signal.sosfilt(band, signal.fftconvolve(samples, echo)[: len(samples)])


def _dying_noise(length: int, decay: float, random: np.random.Generator) -> np.ndarray:
    return random.normal(size=length) * np.exp(-np.arange(length) / decay)
