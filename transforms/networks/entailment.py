"""How far one text follows from another, by a natural-language-inference model."""

from collections.abc import Sequence

import numpy as np
import torch

from gift.runtime.errors import SetupError
from gift.runtime.pretrained import load_preprocessor, load_pretrained, to_model

_MOST_TOKENS = 512


class Entailment:
    def __init__(self, name: str) -> None:
        self._model = load_pretrained("AutoModelForSequenceClassification", name)
        self._tokenizer = load_preprocessor("AutoTokenizer", name)
        classes = {label.lower(): at for at, label in self._model.config.id2label.items()}
        if not {"entailment", "contradiction"} <= set(classes):
            raise SetupError(f"{name} has no classes named entailment and contradiction.")
        self._columns = [classes["entailment"], classes["contradiction"]]

    @torch.inference_mode()
    def __call__(self, premises: Sequence[str], hypotheses: Sequence[str]) -> np.ndarray:
        """[pairs, 2]: the probabilities of entailment and of contradiction."""
        rows = []
        for premise, hypothesis in zip(premises, hypotheses, strict=True):
            tokens = self._tokenizer(premise, hypothesis, truncation=True, max_length=_MOST_TOKENS, return_tensors="pt")
            logits = self._model(**to_model(tokens, self._model)).logits[0]
            rows.append(logits.float().softmax(-1)[self._columns])
        return torch.stack(rows).cpu().numpy()
