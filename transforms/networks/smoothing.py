"""Evens out a vision transformer's channels before it is cut to 8 bits, without changing what it computes.

A few channels after each layer norm are far larger than the rest, whatever the picture. As in SmoothQuant (Xiao et
al., 2023), each is shifted and scaled in the norm, and the next layer's weights undo that.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn

# In timm's blocks and in open_clip's own.
_NORM_AND_READER = [("norm1", "attn.qkv"), ("norm2", "mlp.fc1"), ("ln_2", "mlp.c_fc")]


@torch.no_grad()
def smooth(model: nn.Module, see: Callable[[Tensor], object], size: tuple[int, int]) -> None:
    ranges: dict[tuple[nn.Module, nn.Module], tuple[Tensor, Tensor]] = {}
    latest: dict[nn.Module, Tensor] = {}

    def watch(norm: nn.Module, reader: nn.Module) -> list:
        def note(_: nn.Module, inputs: tuple[Tensor]) -> None:
            if inputs[0] is latest.pop(norm, None):
                ranges[norm, reader] = torch.aminmax(inputs[0].flatten(0, -2), dim=0)

        return [
            norm.register_forward_hook(lambda _, __, output: latest.update({norm: output})),
            reader.register_forward_pre_hook(note),
        ]

    hooks = [hook for pair in _pairs(model) for hook in watch(*pair)]
    see(_blotches(size))
    for hook in hooks:
        hook.remove()
    for (norm, reader), (low, high) in ranges.items():
        centre = (low + high) / 2
        scale = ((high - low).clamp_min(1e-3) / reader.weight.abs().amax(0).clamp_min(1e-3)).sqrt()
        reader.bias += reader.weight @ centre
        reader.weight *= scale
        norm.weight /= scale
        norm.bias.copy_((norm.bias - centre) / scale)


def _pairs(model: nn.Module) -> list[tuple[nn.Module, nn.Module]]:
    modules = dict(model.named_modules())
    names = [(f"{at}.{norm}", f"{at}.{reader}") for at in modules for norm, reader in _NORM_AND_READER]
    found = [(modules[norm], modules[reader]) for norm, reader in names if norm in modules and reader in modules]
    return [
        (norm, reader)
        for norm, reader in found
        if isinstance(norm, nn.LayerNorm) and type(reader) is nn.Linear and None not in (norm.bias, reader.bias)
    ]


def _blotches(size: tuple[int, int]) -> Tensor:
    """Made-up pictures from coarse to fine, so that the export needs no data and is the same everywhere."""
    draw = torch.Generator().manual_seed(0)
    grids = [torch.rand(1, 3, side, side, generator=draw) * 2 - 1 for side in (2, 3, 5, 8, 14, 28)]
    return torch.cat([nn.functional.interpolate(grid, size, mode="bicubic") for grid in grids])
