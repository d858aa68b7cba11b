"""Writes a PyTorch model as an ONNX graph whose linear layers run in 8 bits."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.autograd.function import FunctionCtx

from gift.transforms.networks.int8.scaling import replace_linears, token_scaled, weight_scales


@torch.no_grad()
def export_onnx(
    model: nn.Module, example: Sequence[Tensor], target: Path, varying: Mapping[int, list[int]] | None = None
) -> Tensor | tuple[Tensor, ...]:
    """Gives outputs of the graph's shapes. `varying` has the axes whose size may change, by input."""
    replace_linears(model, _traceable)
    names = [f"input{at}" for at in range(len(example))]
    axes = {names[at]: own for at, own in (varying or {}).items()}
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(model, tuple(example), target, input_names=names, dynamic_axes=axes, dynamo=False)
    return model(*example)


def _traceable(name: str, linear: nn.Linear) -> nn.Module:
    # These are under 2% of the work, and their error would reach the embedding undamped.
    if "attn_pool" in name or name.endswith("text_projection"):
        return linear
    # The large tokens are at the input of each block's last layer; scaling elsewhere costs more than it gains.
    return _TracedLinear(linear, scales_tokens=name.endswith(("fc2", "c_proj")))


class _TracedLinear(nn.Module):
    """Stands for a linear layer while a graph is traced."""

    def __init__(self, linear: nn.Linear, *, scales_tokens: bool) -> None:
        super().__init__()
        scales = weight_scales(linear.weight)
        self.weight = torch.empty(0)  # open_clip reads its dtype.
        self.register_buffer("rounded", (linear.weight / scales[:, None]).round().to(torch.int8).T.contiguous())
        self.register_buffer("scales", scales)
        self.bias = linear.bias
        self._scales_tokens = scales_tokens

    def forward(self, tokens: Tensor) -> Tensor:
        if self._scales_tokens:
            return token_scaled(self._multiply, tokens, self.bias)
        if self.bias is None:
            return self._multiply(tokens)
        return self._multiply(tokens, self.bias)

    def _multiply(self, tokens: Tensor, *bias: Tensor) -> Tensor:
        return _QuantizedProduct.apply(tokens, self.rounded, self.scales, *bias)


class _QuantizedProduct(torch.autograd.Function):
    @staticmethod
    def forward(_: FunctionCtx, tokens: Tensor, weight: Tensor, scales: Tensor, *bias: Tensor) -> Tensor:
        return tokens.new_zeros(*tokens.shape[:-1], len(scales))  # Tracing needs no more than the shape.

    @staticmethod
    def symbolic(
        graph: torch.Graph, tokens: torch.Value, weight: torch.Value, scales: torch.Value, *bias: torch.Value
    ) -> torch.Value:
        zero = graph.op("Constant", value_t=torch.zeros(scales.type().sizes(), dtype=torch.int8))
        product = graph.op("com.microsoft::DynamicQuantizeMatMul", tokens, weight, scales, zero, *bias)
        return product.setType(tokens.type().with_sizes([None] * tokens.type().dim()))
