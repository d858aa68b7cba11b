"""How a linear layer is cut to 8 bits, on either engine.

Each token is scaled to [-1, 1] before a linear layer and back after it, because a few tokens of a transformer are
hundreds of times larger than the rest, and one shared scale would round the others away.
"""

from collections.abc import Callable

from torch import Tensor, nn

_LARGEST_WEIGHT = 63  # 7 bits, as AVX2's multiply-add saturates on 8.
_SMALLEST_SCALE = 1e-9


def weight_scales(weight: Tensor) -> Tensor:
    """One for each output channel."""
    return (weight.abs().amax(1) / _LARGEST_WEIGHT).clamp_min(_SMALLEST_SCALE)


def token_scaled(multiply: Callable[[Tensor], Tensor], tokens: Tensor, bias: Tensor | None) -> Tensor:
    scale = tokens.abs().amax(-1, keepdim=True) + _SMALLEST_SCALE
    product = multiply(tokens / scale) * scale
    return product if bias is None else product + bias


def replace_linears(model: nn.Module, replacement: Callable[[str, nn.Linear], nn.Module]) -> None:
    # The list holds no linear layer, so each is freed once replaced. MultiheadAttention reads its children's weights.
    parents = [pair for pair in model.named_modules() if not isinstance(pair[1], nn.Linear | nn.MultiheadAttention)]
    for path, parent in parents:
        for name, child in list(parent.named_children()):
            if type(child) is nn.Linear:
                setattr(parent, name, replacement(f"{path}.{name}", child))
