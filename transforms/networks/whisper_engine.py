"""Runs Whisper's network: in 8 bits on ONNX Runtime on a CPU, and in half precision on a GPU."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from gift.runtime.devices import device
from gift.transforms.networks.catalogue import revision
from gift.transforms.networks.int8 import convert_whisper, onnx_graphs
from gift.transforms.networks.whisper_config import read_config

if TYPE_CHECKING:
    from torch import Tensor, nn

Array: TypeAlias = "np.ndarray | Tensor"  # Wherever the engine keeps it.
_Half: TypeAlias = Callable[..., Sequence[Array]]


class Step(NamedTuple):
    logits: np.ndarray  # [hypotheses, vocabulary]
    past: Array  # [2 * layers, hypotheses, heads, steps, head width]
    alignment: np.ndarray  # [alignment heads, 1500]


class Engine:
    def __init__(self, name: str) -> None:
        self.config = read_config(name)
        self._encoder, self._decoder_step = _on_onnx(name) if device() == "cpu" else _on_torch(name)

    def encode(self, mel: np.ndarray) -> Sequence[Array]:
        """The keys and values of each decoder layer's cross-attention."""
        return self._encoder(mel[None].astype(np.float32))

    def step(self, cross_attention: Sequence[Array], tokens: Sequence[int], past: "Array | None" = None) -> Step:
        if past is None:
            past = np.zeros(self.config.past_shape(len(tokens), steps=0), np.float32)
        position = np.array([past.shape[3]])
        logits, past, alignment = self._decoder_step(np.array(tokens), position, past, *cross_attention)
        return Step(_on_host(logits), past, _on_host(alignment))


def _on_host(values: Array) -> np.ndarray:
    return values if isinstance(values, np.ndarray) else values.float().cpu().numpy()


def _on_onnx(name: str) -> tuple[_Half, _Half]:
    folder = onnx_graphs.converted(convert_whisper, name, revision(name))
    return onnx_graphs.opened(folder / "encoder.onnx"), onnx_graphs.opened(folder / "decoder_step.onnx")


def _on_torch(name: str) -> tuple[_Half, _Half]:
    import torch

    from gift.transforms.networks.whisper_network import load_halves

    def runner(half: "nn.Module") -> _Half:
        weight = next(half.parameters())

        @torch.inference_mode()
        def run(*inputs: Array) -> Sequence[Array]:
            tensors = (torch.as_tensor(value, device=weight.device) for value in inputs)
            return half(*(value.to(weight.dtype) if value.is_floating_point() else value for value in tensors))

        return run

    encoder, decoder_step = load_halves(name)
    return runner(encoder), runner(decoder_step)
