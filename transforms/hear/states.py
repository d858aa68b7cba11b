"""What the voice and sound heads read. Fitting and perceiving share it, so a change here needs `make heads`."""

import math

import numpy as np

from gift.schemas.types import SAMPLE_RATE
from gift.transforms.networks.speech_encoder import SAMPLES_A_STATE, SpeechEncoder

ENCODER = "openai/whisper-small"  # Not a setting: the heads were fitted on it.
LAYERS = (3, 5, 7)
WIDTH = 768
STEP_SECONDS = 0.2
_STEP_SAMPLES = round(STEP_SECONDS * SAMPLE_RATE)
_MOST_STEPS_IN_A_WINDOW = 40  # Near the length of what the heads were fitted on.


def load_encoder() -> SpeechEncoder:
    return SpeechEncoder(ENCODER, LAYERS)


def hear(encoder: SpeechEncoder, samples: np.ndarray) -> np.ndarray:
    """16 kHz sound of any length -> float16 [steps, layers, width]. The last step is filled up with silence."""
    steps = math.ceil(len(samples) / _STEP_SAMPLES)
    if not steps:
        return np.zeros((0, len(LAYERS), WIDTH), np.float16)
    by_step = np.pad(samples, (0, steps * _STEP_SAMPLES - len(samples))).reshape(steps, _STEP_SAMPLES)
    windows = np.array_split(by_step, math.ceil(steps / _MOST_STEPS_IN_A_WINDOW))
    return np.concatenate([_pooled(encoder(window.ravel())) for window in windows])


def steps_between(start: float, end: float) -> slice:
    """The steps, at least one, that are mostly between two times, in seconds from the start of the sound."""
    first = max(0, round(start / STEP_SECONDS))
    return slice(first, max(first + 1, round(end / STEP_SECONDS)))


def _pooled(states: np.ndarray) -> np.ndarray:
    # A few states in each window are a hundred times the size of the rest, and would swamp a plain mean.
    standard = (states - states.mean(-1, keepdims=True)) / states.std(-1, keepdims=True)
    return standard.reshape(-1, _STEP_SAMPLES // SAMPLES_A_STATE, *states.shape[1:]).mean(1).astype(np.float16)
