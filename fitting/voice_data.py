"""Labelled voices."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile
from scipy import signal

from fitting.stored import stored
from gift.schemas.labels import Emotion
from gift.transforms.networks.voice_activity import speech_spans
from gift.transforms.perceive.features import VoiceFeatures
from tests.shared_data import MEDIA

VOICE_ENCODER = "openai/whisper-small"
FITTING_ACTORS = range(1, 13)
_RAVDESS = [
    Emotion.NEUTRAL,
    Emotion.NEUTRAL,  # Its calm.
    Emotion.HAPPY,
    Emotion.SAD,
    Emotion.ANGRY,
    Emotion.FEARFUL,
    Emotion.DISGUSTED,
    Emotion.SURPRISED,
]


def ravdess_files() -> Iterator[tuple[Path, str, int]]:
    for path in sorted((MEDIA / "ravdess").rglob("*.flac")):
        codes = [int(code) for code in path.stem.split("-")]
        yield path, _RAVDESS[codes[2] - 1].value, codes[6]


def voices() -> dict[str, np.ndarray]:
    """Each recording twice: as it is, and with a room, a narrower band and noise."""

    def rows() -> Iterator[dict]:
        features, random = VoiceFeatures(VOICE_ENCODER), np.random.default_rng(0)
        for path, label, actor in ravdess_files():
            samples, rate = soundfile.read(path, dtype="float32")
            if spans := speech_spans(samples):
                samples = samples[int(spans[0].start * rate) : int(spans[-1].end * rate)]
            for noisy, x in enumerate(features([samples, _roughened(samples, random)])):
                yield {"x": x, "label": label, "actor": actor, "noisy": bool(noisy)}

    return stored("voices", rows)


def _roughened(samples: np.ndarray, random: np.random.Generator) -> np.ndarray:
    room = random.normal(size=4000) * np.exp(-np.arange(4000) / random.uniform(200, 900)) * random.uniform(0.01, 0.06)
    room[0] = 1
    band = signal.butter(2, [random.uniform(60, 300), random.uniform(3400, 7500)], "bandpass", fs=16000, output="sos")
    heard = signal.sosfilt(band, signal.fftconvolve(samples, room)[: len(samples)])
    noise = signal.lfilter([1], [1, -random.uniform(0, 0.98)], random.normal(size=len(samples)))
    return (heard + noise * heard.std() / noise.std() * 10 ** (-random.uniform(8, 30) / 20)).astype(np.float32)
