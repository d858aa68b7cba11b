"""Emotion and sentiment classifiers: a fitted head on a frozen encoder, or a specialist from the hub."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

import numpy as np

from gift.runtime.errors import SetupError
from gift.schemas.types import Share
from gift.transforms.networks.catalogue import locate, revision
from gift.transforms.perceive.head import Head
from gift.transforms.perceive.specialists import Input, Specialist

T = TypeVar("T")
Network = Callable[[Sequence[T]], np.ndarray]


class Classifier(Generic[T]):
    """Of face views, sounds or texts. `encoders` lets two heads on one encoder share it."""

    def __init__(
        self, name: str, takes: Input, threshold: float | None, encoders: dict[str, Network[T]] | None = None
    ) -> None:
        self.origin = revision(name)
        self._head = _head(name)
        self._network: Network[T]  # It gives the head's features or, without a head, the probabilities.
        if self._head:
            card = self._head.card
            encoders = {} if encoders is None else encoders
            if card.encoder not in encoders:
                encoders[card.encoder] = _encoder(takes, card.encoder)
            self._network, self.labels = encoders[card.encoder], card.labels
            self.threshold = card.threshold if threshold is None else threshold
        elif threshold is None:
            raise SetupError(f"{name} has no calibrated threshold. Set the perceiver's `threshold` beside its model.")
        else:
            specialist = Specialist(name, takes)
            self._network, self.labels, self.threshold = specialist, specialist.labels, threshold

    def __call__(self, inputs: Sequence[T]) -> np.ndarray:
        """[inputs, labels] probabilities."""
        outputs = self._network(inputs)
        return self._head(outputs) if self._head else outputs

    def read(self, item: T) -> tuple[list[Share], bool]:
        """One input's distribution, and whether the model has been calibrated on inputs like it."""
        output = self._network([item])[0]
        if self._head is None:
            return self.shares(output), True
        return self.shares(self._head(output)), bool(self._head.is_familiar(output))

    def shares(self, probabilities: np.ndarray) -> list[Share]:
        return shares_of(self.labels, probabilities)


def shares_of(labels: Sequence[str], probabilities: np.ndarray) -> list[Share]:
    """The distribution, likeliest first."""
    order = np.argsort(-probabilities, kind="stable")
    return [Share(labels[at], round(float(probabilities[at]), 3)) for at in order]


def classifier_revisions(role: str, name: str) -> dict[str, str]:
    revisions = {role: revision(name)}
    if head := _head(name):
        revisions[f"{role} encoder"] = revision(head.card.encoder)
    return revisions


def _head(name: str) -> Head | None:
    return Head.load(locate(name)) if (locate(name) / "head.json").exists() else None


def _encoder(takes: Input, name: str) -> Network[Any]:
    if takes == "text":
        from gift.transforms.networks.sentence_encoder import SentenceEncoder

        return SentenceEncoder(name)
    from gift.transforms.perceive.features import FaceFeatures, VoiceFeatures

    return FaceFeatures(name) if takes == "face" else VoiceFeatures(name)
