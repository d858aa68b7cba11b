"""Whichever model reads expressions, and what it has read of one face."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from gift.schemas.types import Share
from gift.transforms.networks.catalogue import locate, revision
from gift.transforms.networks.expression_network import CARD, ExpressionNetwork, aligned_face
from gift.transforms.perceive.classifiers import Classifier, shares_of
from gift.transforms.perceive.features import FaceView

_BATCH = 8


class ExpressionModel:
    """gift's own network, a head on a frozen encoder, or an image classifier. Each crops a face in its own way."""

    view: Callable[[np.ndarray, np.ndarray], Any]  # Of a picture and a face's landmarks.
    probabilities: Callable[[Sequence[Any]], np.ndarray]  # Of views.

    def __init__(self, name: str, threshold: float | None) -> None:
        self.origin = revision(name)
        if (locate(name) / CARD).exists():
            network = ExpressionNetwork(locate(name))
            self.view, self.probabilities, self.labels = aligned_face, network, network.card.labels
            self.threshold = network.card.threshold if threshold is None else threshold
        else:
            classifier: Classifier[FaceView] = Classifier(name, "face", threshold)
            self.view, self.probabilities, self.labels = FaceView.of, classifier, classifier.labels
            self.threshold = classifier.threshold

    def shares(self, probabilities: np.ndarray) -> list[Share]:
        return shares_of(self.labels, probabilities)


class Readings:
    """Of one face. It holds less than a batch of crops, however long the face stays."""

    def __init__(self, model: ExpressionModel) -> None:
        self.times: list[float] = []
        self._model = model
        self._unread: list[Any] = []
        self._read = [np.zeros((0, len(model.labels)))]

    def add(self, time: float, picture: np.ndarray, landmarks: np.ndarray) -> None:
        self.times.append(time)
        self._unread.append(self._model.view(picture, landmarks))
        if len(self._unread) == _BATCH:
            self._read_batch()

    def probabilities(self) -> np.ndarray:
        """[times, labels]."""
        if self._unread:
            self._read_batch()
        return np.vstack(self._read)

    def _read_batch(self) -> None:
        self._read.append(self._model.probabilities(self._unread))
        self._unread = []
