"""Emotion and sentiment classifiers: a fitted head on a frozen encoder, or a specialist from the hub."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np
from PIL import Image

from gift.runtime.errors import SetupError
from gift.runtime.pretrained import load_preprocessor, load_pretrained, to_model
from gift.schemas.labels import canonical_label
from gift.schemas.types import SAMPLE_RATE, Share
from gift.transforms.networks.catalogue import locate, revision
from gift.transforms.perceive.head import Head

Input = Literal["face", "voice", "text"]
_SPECIALISTS = {
    "face": ("AutoModelForImageClassification", "AutoImageProcessor"),
    "voice": ("AutoModelForAudioClassification", "AutoFeatureExtractor"),
    "text": ("AutoModelForSequenceClassification", "AutoTokenizer"),
}


class Classifier:
    """`encoders` lets two heads on one encoder share it."""

    def __init__(
        self, name: str, takes: Input, threshold: float | None, encoders: dict[str, Any] | None = None
    ) -> None:
        self.origin = revision(name)
        self.head = _head(name)
        if self.head:
            head, encoders = self.head, {} if encoders is None else encoders
            if head.card.encoder not in encoders:
                encoders[head.card.encoder] = _features(takes, head.card.encoder)
            self.features = encoders[head.card.encoder]
            self.labels = head.card.labels
            self.threshold = head.card.threshold if threshold is None else threshold
            self._predict: Callable[[Sequence[Any]], np.ndarray] = lambda inputs: head(self.features(inputs))
        elif threshold is None:
            raise SetupError(f"{name} has no calibrated threshold. Set the perceiver's `threshold` beside its model.")
        else:
            self.threshold = threshold
            self.labels, self._predict = _specialist(name, takes)

    def __call__(self, inputs: Sequence[Any]) -> np.ndarray:
        """[inputs, labels] probabilities."""
        return self._predict(inputs)

    def read(self, item: Any) -> tuple[list[Share], bool]:
        """One input's distribution, and whether the model has been calibrated on inputs like it."""
        if self.head is None:
            return self.shares(self([item])[0]), True
        features = self.features([item])[0]
        return self.shares(self.head(features)), bool(self.head.is_familiar(features))

    def shares(self, probabilities: np.ndarray) -> list[Share]:
        """The distribution, likeliest first."""
        order = np.argsort(-probabilities, kind="stable")
        return [Share(self.labels[at], round(float(probabilities[at]), 3)) for at in order]


def classifier_revisions(role: str, name: str) -> dict[str, str]:
    head = _head(name)
    return {role: revision(name)} | ({f"{role} encoder": revision(head.card.encoder)} if head else {})


def _head(name: str) -> Head | None:
    return Head.load(locate(name)) if (locate(name) / "head.json").exists() else None


def _features(takes: Input, encoder: str) -> Callable[[Sequence[Any]], np.ndarray]:
    if takes == "text":
        from gift.transforms.networks.sentence_encoder import SentenceEncoder

        return SentenceEncoder(encoder)
    from gift.transforms.perceive.features import FaceFeatures, VoiceFeatures

    return FaceFeatures(encoder) if takes == "face" else VoiceFeatures(encoder)


def _specialist(name: str, takes: Input) -> tuple[list[str], Callable[[Sequence[Any]], np.ndarray]]:
    model_class, preprocessor_class = _SPECIALISTS[takes]
    model, prepare = load_pretrained(model_class, name), load_preprocessor(preprocessor_class, name)
    own = [canonical_label(model.config.id2label[at]) for at in range(model.config.num_labels)]
    if any(label.startswith("label ") for label in own):
        raise SetupError(f"{name} does not name its classes; fill in id2label in its config.json.")
    labels = sorted(set(own))
    merge = np.array([[mine == label for label in labels] for mine in own], np.float32)

    def one(item: Any) -> np.ndarray:
        if takes == "face":
            inputs = prepare(Image.fromarray(item.crop), return_tensors="pt")
        elif takes == "voice":
            inputs = prepare(item, sampling_rate=SAMPLE_RATE, return_tensors="pt")
        else:
            inputs = prepare(item, truncation=True, return_tensors="pt")
        return model(**to_model(inputs, model)).logits[0].float().softmax(-1).cpu().numpy() @ merge

    return labels, lambda items: np.stack([one(item) for item in items])
