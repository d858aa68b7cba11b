"""What reads a line's emotion or arousal: a head on the `hear` stage's states, or a model with its own encoder."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gift.schemas.labels import VoiceLabel
from gift.schemas.types import Share
from gift.transforms.networks.catalogue import locate, revision
from gift.transforms.perceive.classifiers import Classifier, classifier_revisions, shares_of
from gift.transforms.perceive.head import Head
from gift.transforms.perceive.prosody import LINES_FOR_A_NORM
from gift.transforms.perceive.vocal_emotion import is_borne_out, is_usual_manner

SHARED_ENCODER = "hear"  # What a head's card names as its encoder, if it reads that stage's states.


class Reading(NamedTuple):
    shares: list[Share]  # The likeliest first.
    is_familiar: bool = True


def line_features(states: np.ndarray) -> np.ndarray:
    """Of a line's steps with speech. Fitting and perceiving share this, so a change here needs `make heads`."""
    return states.mean(0, dtype=np.float32).ravel()


class StatesReader:
    def __init__(self, name: str, head: Head, threshold: float | None) -> None:
        self.origin = revision(name)
        self._head = head
        self._threshold = head.card.threshold if threshold is None else threshold

    def read(self, samples: np.ndarray, states: np.ndarray) -> Reading:
        return Reading(shares_of(self._head.card.labels, self._head(line_features(states))))

    def believes(self, reading: Reading, others: Sequence[Reading], deviations: set[VoiceLabel]) -> bool:
        """`others` are of the speaker's other lines, and `deviations` of this one's prosody from theirs."""
        top = reading.shares[0]
        return top.probability >= self._threshold and not is_usual_manner(top, [other.shares[0] for other in others])


class SamplesReader:
    """A specialist from the hub, or a head made for release 4b6b8fe."""

    def __init__(self, name: str, threshold: float | None) -> None:
        self._model: Classifier[np.ndarray] = Classifier(name, "voice", threshold)
        self.origin = self._model.origin

    def read(self, samples: np.ndarray, states: np.ndarray) -> Reading:
        return Reading(*self._model.read(samples))

    def believes(self, reading: Reading, others: Sequence[Reading], deviations: set[VoiceLabel]) -> bool:
        top = reading.shares[0]
        if top.probability < self._model.threshold:
            return False
        return reading.is_familiar or (len(others) >= LINES_FOR_A_NORM and is_borne_out(top, deviations))


VoiceReader = StatesReader | SamplesReader


def load_reader(name: str, threshold: float | None) -> VoiceReader:
    head = _head_on_states(name)
    return StatesReader(name, head, threshold) if head else SamplesReader(name, threshold)


def reader_revisions(role: str, name: str) -> dict[str, str]:
    return {role: revision(name)} if _head_on_states(name) else classifier_revisions(role, name)


def _head_on_states(name: str) -> Head | None:
    folder = locate(name)
    head = Head.load(folder) if (folder / "head.json").exists() else None
    return head if head and head.card.encoder == SHARED_ENCODER else None
