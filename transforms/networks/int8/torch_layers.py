"""Runs a PyTorch model's linear layers in 8 bits."""

import ctypes
import mmap
import sys
import warnings

import torch
from torch import Tensor, nn

from gift.transforms.networks.int8.scaling import replace_linears, token_scaled, weight_scales

_MADV_PAGEOUT = 21


def quantize(model: nn.Module) -> nn.Module:
    """The model, changed in place."""
    if torch.backends.quantized.engine == "none":  # Apple's builds have QNNPACK, but do not choose it.
        torch.backends.quantized.engine = "qnnpack"
    with warnings.catch_warnings(action="ignore"):
        replace_linears(model, lambda _, linear: _PackedLinear(linear))
    return model.float()


class _PackedLinear(nn.Module):
    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weight = linear.weight.detach().float()
        zeros = torch.zeros(len(weight), dtype=torch.long)
        quantized = torch.quantize_per_channel(weight, weight_scales(weight).double(), zeros, 0, torch.qint8)
        self.packed = torch.ops.quantized.linear_prepack(quantized, None)
        _page_out(weight)
        self.weight = nn.Parameter(torch.empty(0), requires_grad=False)  # transformers reads its dtype.
        self.bias = linear.bias

    def forward(self, tokens: Tensor) -> Tensor:
        return token_scaled(self._multiply, tokens, self.bias)

    def _multiply(self, tokens: Tensor) -> Tensor:
        return torch.ops.quantized.linear_dynamic(tokens, self.packed, reduce_range=False)


def _page_out(weight: Tensor) -> None:
    """Weights are mapped from one file, which stays mapped; without this the float copy would stay resident too."""
    if sys.platform == "linux":
        start = weight.data_ptr() // mmap.PAGESIZE * mmap.PAGESIZE
        ctypes.CDLL(None).madvise(ctypes.c_void_p(start), ctypes.c_size_t(weight.nbytes), _MADV_PAGEOUT)
