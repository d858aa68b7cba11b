"""Writes a PyTorch model as an ONNX graph whose linear layers run in 8 bits."""

import functools
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.autograd.function import FunctionCtx

from gift.transforms.networks.int8.scaling import replace_linears, token_scaled, weight_scales

_LARGEST_BYTE = 127
_FEWEST_ROWS_ROUNDED = 10_000  # A vocabulary's table, and no table of positions.


@torch.no_grad()
def export_onnx(
    model: nn.Module,
    example: Sequence[Tensor],
    target: Path,
    varying: Mapping[int, list[int]] | None = None,
    *,
    by_token: bool = False,
) -> Tensor | tuple[Tensor, ...]:
    """Gives outputs of the graph's shapes. `varying` has the axes whose size may change, by input.

    With `by_token`, each token is rounded on a scale of its own, so no row of a batch can change another's result.
    """
    replace_linears(model, functools.partial(_traceable, by_token=by_token))
    _round_tables(model)
    return export_float(model, example, target, varying)


@torch.no_grad()
def export_float(
    model: nn.Module, example: Sequence[Tensor], target: Path, varying: Mapping[int, list[int]] | None = None
) -> Tensor | tuple[Tensor, ...]:
    """The same, with the layers as they are."""
    names = [f"input{at}" for at in range(len(example))]
    axes = {names[at]: own for at, own in (varying or {}).items()}
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(model, tuple(example), target, input_names=names, dynamic_axes=axes, dynamo=False)
    return model(*example)


def _traceable(name: str, linear: nn.Linear, *, by_token: bool) -> nn.Module:
    # These are under 2% of the work, and their error would reach the embedding undamped.
    if "attn_pool" in name or name.endswith("text_projection"):
        return linear
    if by_token:
        return _TracedLinear(linear, _FixedScaleProduct, scales_tokens=True)
    # The large tokens are at the input of each block's last layer; scaling elsewhere costs more than it gains.
    return _TracedLinear(linear, _SharedScaleProduct, scales_tokens=name.endswith(("fc2", "c_proj")))


def _round_tables(model: nn.Module) -> None:
    for parent in list(model.modules()):
        for name, child in list(parent.named_children()):
            if type(child) is nn.Embedding and child.num_embeddings >= _FEWEST_ROWS_ROUNDED:
                setattr(parent, name, _RoundedTable(child))


class _RoundedTable(nn.Module):
    def __init__(self, table: nn.Embedding) -> None:
        super().__init__()
        scales = table.weight.abs().amax(1, keepdim=True).clamp_min(1e-9) / _LARGEST_BYTE
        self.register_buffer("rounded", (table.weight / scales).round().to(torch.int8))
        self.register_buffer("scales", scales)

    def forward(self, tokens: Tensor) -> Tensor:
        return self.rounded[tokens].float() * self.scales[tokens]


class _TracedLinear(nn.Module):
    """Stands for a linear layer while a graph is traced."""

    def __init__(self, linear: nn.Linear, product: type[torch.autograd.Function], *, scales_tokens: bool) -> None:
        super().__init__()
        scales = weight_scales(linear.weight)
        self.weight = torch.empty(0)  # open_clip reads its dtype.
        self.register_buffer("rounded", (linear.weight / scales[:, None]).round().to(torch.int8).T.contiguous())
        self.register_buffer("scales", scales)
        self.bias = linear.bias
        self._product = product
        self._scales_tokens = scales_tokens

    def forward(self, tokens: Tensor) -> Tensor:
        if self._scales_tokens:
            return token_scaled(self._multiply, tokens, self.bias)
        if self.bias is None:
            return self._multiply(tokens)
        return self._multiply(tokens, self.bias)

    def _multiply(self, tokens: Tensor, *bias: Tensor) -> Tensor:
        return self._product.apply(tokens, self.rounded, self.scales, *bias)


class _SharedScaleProduct(torch.autograd.Function):
    """Rounds its input on one scale, which fits all of it."""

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


class _FixedScaleProduct(_SharedScaleProduct):
    """For an input within [-1, 1]."""

    @staticmethod
    def symbolic(
        graph: torch.Graph, tokens: torch.Value, weight: torch.Value, scales: torch.Value, *bias: torch.Value
    ) -> torch.Value:
        step = graph.op("Constant", value_t=torch.tensor(1 / _LARGEST_BYTE))
        middle = graph.op("Constant", value_t=torch.tensor(_LARGEST_BYTE + 1, dtype=torch.uint8))
        rounded = graph.op("QuantizeLinear", tokens, step, middle)
        product = graph.op("com.microsoft::MatMulIntegerToFloat", rounded, weight, step, scales, middle)
        return product.setType(tokens.type().with_sizes([None] * tokens.type().dim()))
