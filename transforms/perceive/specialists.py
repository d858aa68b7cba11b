"""Emotion and sentiment classifiers from the hub."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from gift.runtime.errors import SetupError
from gift.runtime.pretrained import load_preprocessor, load_pretrained, to_model
from gift.schemas.labels import canonical_label
from gift.schemas.types import SAMPLE_RATE

Input = Literal["face", "voice", "text"]
_CLASSES: dict[Input, tuple[str, str]] = {
    "face": ("AutoModelForImageClassification", "AutoImageProcessor"),
    "voice": ("AutoModelForAudioClassification", "AutoFeatureExtractor"),
    "text": ("AutoModelForSequenceClassification", "AutoTokenizer"),
}


class Specialist:
    def __init__(self, name: str, takes: Input) -> None:
        model_class, preprocessor_class = _CLASSES[takes]
        self._takes = takes
        self._model = load_pretrained(model_class, name)
        self._preprocessor = load_preprocessor(preprocessor_class, name)
        config = self._model.config
        own = [canonical_label(config.id2label[at]) for at in range(config.num_labels)]
        if any(label.startswith("label ") for label in own):
            raise SetupError(f"{name} does not name its classes; fill in id2label in its config.json.")
        self.labels = sorted(set(own))
        # Classes that are spellings of one label are summed.
        self._to_labels = np.array([[mine == label for label in self.labels] for mine in own], np.float32)

    def __call__(self, inputs: Sequence[Any]) -> np.ndarray:
        """[inputs, labels] probabilities."""
        return np.stack([self._probabilities(item) for item in inputs])

    def _probabilities(self, item: Any) -> np.ndarray:
        from PIL import Image

        if self._takes == "face":
            inputs = self._preprocessor(Image.fromarray(item.crop), return_tensors="pt")
        elif self._takes == "voice":
            inputs = self._preprocessor(item, sampling_rate=SAMPLE_RATE, return_tensors="pt")
        else:
            inputs = self._preprocessor(item, truncation=True, return_tensors="pt")
        logits = self._model(**to_model(inputs, self._model)).logits[0]
        return logits.float().softmax(-1).cpu().numpy() @ self._to_labels
