"""8-bit inference on a CPU.

Each token is scaled to [-1, 1] before a linear layer and back after it, because a few tokens of a transformer are
hundreds of times larger than the rest, and one shared scale would round the others away. Weights keep 7 bits, as
AVX2's multiply-add saturates on 8.
"""

import ctypes
import mmap
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

_MADV_PAGEOUT = 21


def _token_scaled(multiply: Callable[[Tensor], Tensor], tokens: Tensor, bias: Tensor | None) -> Tensor:
    scale = tokens.abs().amax(-1, keepdim=True) + 1e-9
    product = multiply(tokens / scale) * scale
    return product if bias is None else product + bias


class _Packed(nn.Module):
    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weight = linear.weight.detach().float()
        zeros = torch.zeros(len(weight), dtype=torch.long)
        quantized = torch.quantize_per_channel(weight, _scales(weight).double(), zeros, 0, torch.qint8)
        self.packed = torch.ops.quantized.linear_prepack(quantized, None)
        _page_out(weight)
        self.weight, self.bias = nn.Parameter(torch.empty(0), requires_grad=False), linear.bias

    def forward(self, tokens: Tensor) -> Tensor:
        return _token_scaled(lambda x: torch.ops.quantized.linear_dynamic(x, self.packed, False), tokens, self.bias)


def _page_out(weight: Tensor) -> None:
    """Weights are mapped from one file, which stays mapped; without this the float copy would stay resident too."""
    if sys.platform == "linux":
        start = weight.data_ptr() // mmap.PAGESIZE * mmap.PAGESIZE
        ctypes.CDLL(None).madvise(ctypes.c_void_p(start), ctypes.c_size_t(weight.nbytes), _MADV_PAGEOUT)


def _scales(weight: Tensor) -> Tensor:
    return (weight.abs().amax(1) / 63).clamp_min(1e-9)


def _replace_linears(model: nn.Module, wrap: Callable[[str, nn.Linear], nn.Module]) -> None:
    for path, parent in [pair for pair in model.named_modules() if not isinstance(pair[1], nn.Linear)]:
        if not isinstance(parent, nn.MultiheadAttention):  # It reads its children's weights itself.
            for name, child in list(parent.named_children()):
                if type(child) is nn.Linear:
                    setattr(parent, name, wrap(f"{path}.{name}", child))


def quantize(model: nn.Module) -> nn.Module:
    """The model, changed in place to run its linear layers in 8 bits."""
    with warnings.catch_warnings(action="ignore"):
        _replace_linears(model, lambda _, linear: _Packed(linear))
    return model.float()


class _QuantizedProduct(torch.autograd.Function):
    @staticmethod
    def forward(_: Any, tokens: Tensor, weight: Tensor, scales: Tensor, *bias: Tensor) -> Tensor:
        return tokens.new_zeros(*tokens.shape[:-1], len(scales))  # Tracing needs no more than the shape.

    @staticmethod
    def symbolic(graph: Any, tokens: Any, weight: Any, scales: Any, *bias: Any) -> Any:
        zero = graph.op("Constant", value_t=torch.zeros(scales.type().sizes(), dtype=torch.int8))
        product = graph.op("com.microsoft::DynamicQuantizeMatMul", tokens, weight, scales, zero, *bias)
        return product.setType(tokens.type().with_sizes([None] * tokens.type().dim()))


class _Exported(nn.Module):
    """Stands for a linear layer while a graph is traced."""

    def __init__(self, linear: nn.Linear, *, token_scaled: bool) -> None:
        super().__init__()
        scales = _scales(linear.weight)
        self.weight = torch.empty(0)  # open_clip reads its dtype.
        self.register_buffer("rounded", (linear.weight / scales[:, None]).round().to(torch.int8).T.contiguous())
        self.register_buffer("scales", scales)
        self.bias, self._token_scaled = linear.bias, token_scaled

    def forward(self, tokens: Tensor) -> Tensor:
        if self._token_scaled:
            return _token_scaled(lambda x: _QuantizedProduct.apply(x, self.rounded, self.scales), tokens, self.bias)
        return _QuantizedProduct.apply(tokens, self.rounded, self.scales, *([] if self.bias is None else [self.bias]))


@torch.no_grad()
def export_onnx(
    model: nn.Module, example: Sequence[Tensor], target: Path, varying: Mapping[int, list[int]] | None = None
) -> Any:
    """Writes the model as an 8-bit ONNX graph, and gives outputs of its shapes. `varying` has axes, by input."""

    def exported(name: str, linear: nn.Linear) -> nn.Module:
        # These are under 2% of the work, and their error would reach the embedding undamped.
        if "attn_pool" in name or name.endswith("text_projection"):
            return linear
        # The large tokens are at the input of each block's last layer; scaling elsewhere costs more than it gains.
        return _Exported(linear, token_scaled=name.endswith(("fc2", "c_proj")))

    _replace_linears(model, exported)
    names = [f"input{at}" for at in range(len(example))]
    axes = {names[at]: own for at, own in (varying or {}).items()}
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(model, tuple(example), target, input_names=names, dynamic_axes=axes, dynamo=False)
    return model(*example)
