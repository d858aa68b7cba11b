"""Runs Whisper's network: in 8 bits on ONNX Runtime on a CPU, and in half precision on a GPU."""

import functools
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
_Zeros: TypeAlias = Callable[[tuple[int, ...]], Array]


class Memory(NamedTuple):
    """What the decoder attends to, with a row for each sound."""

    bias: Array  # [sounds, states]
    keys_and_values: Sequence[Array]  # For each layer, two of [sounds, heads, states, head width].


class Step(NamedTuple):
    logits: np.ndarray  # [rows, vocabulary]
    past: Array  # [2 * layers, rows, heads, steps, head width]
    alignment: np.ndarray  # [rows, alignment heads, states]


class Engine:
    def __init__(self, name: str) -> None:
        self.config = read_config(name)
        self.is_on_cpu = device() == "cpu"
        self._encoder, self._decoder_step, self.zeros = _on_onnx(name) if self.is_on_cpu else _on_torch(name)

    def encode(self, mel: np.ndarray, padding: Sequence[Array] = ()) -> tuple[Sequence[Array], Sequence[Array]]:
        """The keys and values of the decoder's cross-attention, and those of the encoder's own attention."""
        padding = padding or [self.zeros((1, 0, self.config.d_model))] * 2 * self.config.encoder_layers
        outputs = self._encoder(mel[None].astype(np.float32), *padding)
        return outputs[: 2 * self.config.decoder_layers], outputs[2 * self.config.decoder_layers :]

    def step(self, memory: Memory, tokens: Sequence[int], past: "Array | None" = None) -> Step:
        if past is None:
            past = self.zeros(self.config.past_shape(len(tokens), steps=0))
        position = np.array([past.shape[3]])
        outputs = self._decoder_step(np.array(tokens), position, past, memory.bias, *memory.keys_and_values)
        logits, past, alignment = outputs
        return Step(_on_host(logits), past, _on_host(alignment))


def _on_host(values: Array) -> np.ndarray:
    return values if isinstance(values, np.ndarray) else values.float().cpu().numpy()


def _on_onnx(name: str) -> tuple[_Half, _Half, _Zeros]:
    folder = onnx_graphs.converted(convert_whisper, name, revision(name))
    encoder, decoder_step = (onnx_graphs.opened(folder / f"{half}.onnx") for half in ("encoder", "decoder_step"))
    return encoder, decoder_step, functools.partial(np.zeros, dtype=np.float32)


def _on_torch(name: str) -> tuple[_Half, _Half, _Zeros]:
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
    return runner(encoder), runner(decoder_step), next(encoder.parameters()).new_zeros
