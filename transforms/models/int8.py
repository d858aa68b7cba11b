"""8-bit inference on a CPU.

Each token is scaled to [-1, 1] before a linear layer and back after it, because a few tokens of a transformer are
hundreds of times larger than the rest, and one shared scale would round the others away. Weights keep 7 bits, as
AVX2's multiply-add saturates on 8.
"""

import ctypes
import logging
import mmap
import sys
import warnings
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor, nn

_MADV_PAGEOUT = 21


class _TokenScaled(nn.Module):
    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.weight = nn.Parameter(linear.weight.detach().float(), requires_grad=False)
        self.bias = None if linear.bias is None else nn.Parameter(linear.bias.detach().float(), requires_grad=False)

    def multiply(self, tokens: Tensor) -> Tensor:
        return nn.functional.linear(tokens, self.weight)

    def forward(self, tokens: Tensor) -> Tensor:
        scale = tokens.abs().amax(-1, keepdim=True) + 1e-9
        product = self.multiply(tokens / scale) * scale
        return product if self.bias is None else product + self.bias


class _Packed(_TokenScaled):
    def __init__(self, linear: nn.Linear) -> None:
        super().__init__(linear)
        scales = (self.weight.abs().amax(1) / 63).clamp_min(1e-9).double()
        zeros = torch.zeros(len(scales), dtype=torch.long)
        quantized = torch.quantize_per_channel(self.weight, scales, zeros, 0, torch.qint8)
        self.packed = torch.ops.quantized.linear_prepack(quantized, None)
        _page_out(self.weight)
        self.weight = nn.Parameter(torch.empty(0), requires_grad=False)

    def multiply(self, tokens: Tensor) -> Tensor:
        return torch.ops.quantized.linear_dynamic(tokens, self.packed, False)


def _page_out(weight: Tensor) -> None:
    """Weights are mapped from one file, which stays mapped; without this the float copy would stay resident too."""
    if sys.platform == "linux":
        start = weight.data_ptr() // mmap.PAGESIZE * mmap.PAGESIZE
        ctypes.CDLL(None).madvise(ctypes.c_void_p(start), ctypes.c_size_t(weight.nbytes), _MADV_PAGEOUT)


def _replace_linears(model: nn.Module, wrap: Callable[[nn.Linear], nn.Module], names: tuple[str, ...] = ()) -> None:
    for parent in [module for module in model.modules() if not isinstance(module, nn.Linear)]:
        if not isinstance(parent, nn.MultiheadAttention):  # It reads its children's weights itself.
            for name, child in list(parent.named_children()):
                if type(child) is nn.Linear and (not names or name in names):
                    setattr(parent, name, wrap(child))


def quantize(model: nn.Module) -> nn.Module:
    """The model, changed in place to run its linear layers in 8 bits."""
    with warnings.catch_warnings(action="ignore"):
        _replace_linears(model, _Packed)
    return model.float()


def export_onnx(model: nn.Module, example: Tensor, target: Path) -> None:
    """Writes the model as an 8-bit ONNX graph with one input, `x`."""
    from onnxruntime.quantization import quantize_dynamic

    # The large tokens are at the input of each block's last layer; scaling elsewhere costs more than it gains.
    _replace_linears(model, _TokenScaled, ("fc2", "c_proj"))
    exact = target.with_suffix(".float32.onnx")
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"), torch.no_grad():
            torch.onnx.export(model, (example,), exact, input_names=["x"], dynamic_axes={"x": {0: "n"}}, dynamo=False)
            quantize_dynamic(
                exact,
                target,
                op_types_to_quantize=["MatMul"],
                per_channel=True,
                reduce_range=True,
                nodes_to_exclude=_pooling_nodes(exact),
            )
    finally:
        logging.disable(logging.NOTSET)
    exact.unlink()


def _pooling_nodes(graph: Path) -> list[str]:
    """The pooling head is under 2% of the work, and its error would reach the embedding undamped."""
    import onnx

    return [node.name for node in onnx.load(graph).graph.node if "attn_pool" in node.name]
