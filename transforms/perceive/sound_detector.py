"""A small network over the hear stage's states that scores each sound event at each step, under speech too."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import msgspec
import numpy as np
from safetensors.numpy import load_file, save_file

from gift.schemas.labels import SoundEvent
from gift.schemas.types import Timed
from gift.transforms.hear.states import STEP_SECONDS

CARD, _WEIGHTS = "detector.json", "detector.safetensors"
# One voice makes one of these at a time.
ONE_VOICE = (SoundEvent.LAUGHTER, SoundEvent.CRYING, SoundEvent.SIGHING, SoundEvent.GASPING)
_SOUNDING = 0.4  # An event lasts while its score stays above this.
_LONGEST_DIP_STEPS = 1
# An event's confidence is its best mean score over this many steps.
_STEPS_TO_BE_SURE: dict[str, int] = {SoundEvent.MUSIC: 10, SoundEvent.APPLAUSE: 5, SoundEvent.GASPING: 2}
_USUAL_STEPS_TO_BE_SURE = 3


class Detection(Timed, frozen=True):
    """Timed from the start of the sound."""

    event: str
    confidence: float


class DetectorCard(msgspec.Struct, frozen=True):
    encoder: str
    thresholds: dict[str, float]  # In the order of the network's outputs.
    trained_on: str
    licence: str


class SoundDetector:
    def __init__(self, card: DetectorCard, weights: Mapping[str, np.ndarray]) -> None:
        self.card = card
        self._weights = {name: values.astype(np.float32) for name, values in weights.items()}

    def __call__(self, states: np.ndarray, threshold: float | None = None) -> list[Detection]:
        """`threshold` stands in for each event's calibrated one."""
        found = candidates(self.scores(states), list(self.card.thresholds)) if len(states) else []
        least = self.card.thresholds if threshold is None else dict.fromkeys(self.card.thresholds, threshold)
        return [detection for detection in found if detection.confidence >= least[detection.event]]

    def scores(self, states: np.ndarray) -> np.ndarray:
        """[steps, layers, width] -> [steps, events], each from 0 to 1."""
        standard = (states.reshape(len(states), -1) - self._weights["mean"]) / self._weights["spread"]
        hidden = np.maximum(self._convolved("narrow", standard), 0)
        hidden += np.maximum(self._convolved("context", hidden), 0)
        return (1 + np.tanh(self._convolved("score", hidden) / 2)) / 2

    def _convolved(self, layer: str, steps: np.ndarray) -> np.ndarray:
        weight = self._weights[f"{layer}.weight"]
        reach = weight.shape[2] // 2
        windows = np.lib.stride_tricks.sliding_window_view(np.pad(steps, [(reach, reach), (0, 0)]), weight.shape[2], 0)
        return np.tensordot(windows, weight, ((1, 2), (1, 2))) + self._weights[f"{layer}.bias"]

    @classmethod
    def load(cls, folder: Path) -> "SoundDetector":
        return cls(msgspec.json.decode((folder / CARD).read_bytes(), type=DetectorCard), load_file(folder / _WEIGHTS))

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / CARD).write_bytes(msgspec.json.format(msgspec.json.encode(self.card)) + b"\n")
        save_file({name: values.astype(np.float16) for name, values in self._weights.items()}, folder / _WEIGHTS)


def candidates(scores: np.ndarray, events: Sequence[str]) -> list[Detection]:
    """Each run of steps that may be an event, in time order."""
    rivals = [[at for at, event in enumerate(events) if event in ONE_VOICE]]
    rivals += [[at] for at, event in enumerate(events) if event not in ONE_VOICE]
    found = []
    for columns in rivals:
        for first, end in _runs(scores[:, columns].sum(1) > _SOUNDING):
            best = columns[int(scores[first:end, columns].sum(0).argmax())]
            steps = _STEPS_TO_BE_SURE.get(events[best], _USUAL_STEPS_TO_BE_SURE)
            confidence = float(np.convolve(scores[first:end, best], np.ones(steps) / steps).max())
            found.append(Detection(first * STEP_SECONDS, end * STEP_SECONDS, events[best], confidence))
    return sorted(found, key=lambda detection: detection.start)


def _runs(is_sounding: np.ndarray) -> Iterator[tuple[int, int]]:
    steps = np.flatnonzero(is_sounding)
    for run in np.split(steps, np.flatnonzero(np.diff(steps) > 1 + _LONGEST_DIP_STEPS) + 1):
        if len(run):
            yield int(run[0]), int(run[-1]) + 1
