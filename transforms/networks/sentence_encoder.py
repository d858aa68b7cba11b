"""Unit vectors for sentences, from a sentence-transformers model with mean pooling."""

import functools
import threading
import weakref
from collections.abc import Callable, Sequence

import numpy as np

from gift.runtime.devices import device
from gift.transforms.networks.catalogue import revision
from gift.transforms.networks.int8 import convert_encoder, onnx_graphs

_BATCH = 64
_MOST_TOKENS = 128
_REMEMBERED = 4096  # A line is read for its sentiment, its emotion and its relevance.
_Network = Callable[[list[str]], np.ndarray]

_loading = threading.Lock()
_in_use: weakref.WeakValueDictionary[str, _Network] = weakref.WeakValueDictionary()  # Several stages name one model.


class SentenceEncoder:
    """In 8 bits on a CPU, unless `exact`. Several threads may call it at once."""

    def __init__(self, name: str, *, exact: bool = False) -> None:
        load = _on_onnx if device() == "cpu" and not exact else _on_torch
        key = f"{load.__name__} {name}"
        with _loading:
            self._network = _in_use[key] = _in_use.get(key) or load(name)

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        summed = self._network(list(texts))
        return summed / np.linalg.norm(summed, axis=1, keepdims=True)


def _on_onnx(name: str) -> _Network:
    import tokenizers

    folder = onnx_graphs.converted(convert_encoder, name, revision(name), None)
    graph = onnx_graphs.opened(folder / convert_encoder.GRAPH)
    tokenizer = tokenizers.Tokenizer.from_file(str(folder / convert_encoder.TOKENIZER))
    tokenizer.no_padding()
    tokenizer.enable_truncation(_MOST_TOKENS)

    @functools.lru_cache(_REMEMBERED)
    def summed(text: str) -> np.ndarray:
        return graph(np.array([tokenizer.encode(text).ids]))[0][0].sum(0)

    return lambda texts: np.stack([summed(text) for text in texts])


def _on_torch(name: str) -> _Network:
    import torch

    from gift.runtime.pretrained import load_preprocessor, load_pretrained, to_model

    model, tokenizer = load_pretrained("AutoModel", name), load_preprocessor("AutoTokenizer", name)
    tokenizing = threading.Lock()

    @torch.inference_mode()
    def summed(texts: list[str]) -> np.ndarray:
        with tokenizing:
            tokens = tokenizer(texts, padding=True, truncation=True, max_length=_MOST_TOKENS, return_tensors="pt")
        inputs = to_model(tokens, model)
        return (model(**inputs).last_hidden_state.float() * inputs["attention_mask"][..., None]).sum(1).cpu().numpy()

    return lambda texts: np.concatenate([summed(texts[at : at + _BATCH]) for at in range(0, len(texts), _BATCH)])
