"""Reads a face or a voice as a word that the language model already knows.

A regression learns from a hundred records what a new branch into the language model needs thousands for.
"""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

_MOST_LABELS = 16
_FEWEST_OF_A_LABEL = 3
_INVERSE_PENALTY = 0.1  # Chosen on RAF-DB and RAVDESS, with 50 to 100 examples.
_NO_LABEL = -1e4  # The bias of a row that is not in use.


class TraitReader(nn.Module):
    """Its output is the labels' word embeddings, weighted by their probabilities."""

    weight: Tensor
    bias: Tensor
    words: Tensor

    def __init__(self, feature_width: int, width: int) -> None:
        super().__init__()
        self.register_buffer("weight", torch.zeros(_MOST_LABELS, feature_width))
        self.register_buffer("bias", torch.full((_MOST_LABELS,), _NO_LABEL))
        self.register_buffer("words", torch.zeros(_MOST_LABELS, width))

    @property
    def is_fitted(self) -> bool:
        return bool(self.words.any())

    def fit(self, samples: Sequence[tuple[Tensor, str]], word_of: Callable[[str], Tensor]) -> Counter[str]:
        """Gives the labels that it learned, with their counts. With fewer than two it stays unfitted."""
        from sklearn.linear_model import LogisticRegression
        from sklearn.preprocessing import StandardScaler

        common = Counter(label for _, label in samples).most_common(_MOST_LABELS)
        counts = Counter({label: count for label, count in common if count >= _FEWEST_OF_A_LABEL})
        if len(counts) < 2:
            return Counter()
        features = np.stack([feature.double().numpy() for feature, label in samples if label in counts])
        scaler = StandardScaler().fit(features)
        regression = LogisticRegression(C=_INVERSE_PENALTY, class_weight="balanced", max_iter=1000)
        regression.fit(scaler.transform(features), [label for _, label in samples if label in counts])
        weight = regression.coef_ / scaler.scale_
        rows = slice(len(counts) - len(weight), len(counts))  # Of two labels, the first has a logit of 0.
        self.bias[: len(counts)] = 0
        self.weight[rows] = torch.from_numpy(weight)
        self.bias[rows] = torch.from_numpy(regression.intercept_ - weight @ scaler.mean_)
        self.words[: len(counts)] = torch.stack([word_of(str(label)) for label in regression.classes_])
        return counts

    def forward(self, feature: Tensor) -> Tensor:
        """[feature width] -> [1, width]"""
        with torch.autocast(feature.device.type, enabled=False):
            return (self.weight @ feature.float() + self.bias).softmax(0)[None] @ self.words


class TraitReaders(nn.Module):
    def __init__(self, face_width: int, voice_width: int, width: int) -> None:
        super().__init__()
        self.face = TraitReader(face_width, width)
        self.voice = TraitReader(voice_width, width)
