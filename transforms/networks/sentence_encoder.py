"""Unit vectors for sentences, from a sentence-transformers model with mean pooling."""

from collections.abc import Sequence

import numpy as np
import torch

from gift.runtime.pretrained import load_preprocessor, load_pretrained, to_model

_BATCH = 32
_MOST_TOKENS = 128


class SentenceEncoder:
    def __init__(self, name: str) -> None:
        self._model = load_pretrained("AutoModel", name)
        self._tokenizer = load_preprocessor("AutoTokenizer", name)

    @torch.inference_mode()
    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        vectors = []
        for at in range(0, len(texts), _BATCH):
            batch = list(texts[at : at + _BATCH])
            tokens = self._tokenizer(batch, padding=True, truncation=True, max_length=_MOST_TOKENS, return_tensors="pt")
            inputs = to_model(tokens, self._model)
            summed = (self._model(**inputs).last_hidden_state * inputs["attention_mask"][..., None]).sum(1)
            vectors.append(torch.nn.functional.normalize(summed.float(), dim=1).cpu().numpy())
        return np.concatenate(vectors)
