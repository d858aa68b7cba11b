"""Evens out a vision transformer's channels before it is cut to 8 bits, without changing what it computes.

A few channels after each layer norm are far larger than the rest, whatever the picture. As in SmoothQuant (Xiao et
al., 2023), each is shifted and scaled in the norm, and the next layer's weights undo that.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.utils.hooks import RemovableHandle

# In timm's blocks and in open_clip's own.
_NORM_AND_LINEAR = [("norm1", "attn.qkv"), ("norm2", "mlp.fc1"), ("ln_2", "mlp.c_fc")]
_SMALLEST_RANGE = 1e-3
_NOISE_GRID_SIDES = (2, 3, 5, 8, 14, 28)


@torch.no_grad()
def smooth(model: nn.Module, forward: Callable[[Tensor], object], size: tuple[int, int]) -> None:
    ranges: dict[tuple[nn.Module, nn.Module], tuple[Tensor, Tensor]] = {}
    latest: dict[nn.Module, Tensor] = {}

    def watch(norm: nn.Module, linear: nn.Module) -> list[RemovableHandle]:
        def note(_: nn.Module, inputs: tuple[Tensor]) -> None:
            if inputs[0] is latest.pop(norm, None):
                ranges[norm, linear] = torch.aminmax(inputs[0].flatten(0, -2), dim=0)

        return [
            norm.register_forward_hook(lambda _, __, output: latest.update({norm: output})),
            linear.register_forward_pre_hook(note),
        ]

    hooks = [hook for pair in _pairs(model) for hook in watch(*pair)]
    forward(_calibration_images(size))
    for hook in hooks:
        hook.remove()
    for (norm, linear), (low, high) in ranges.items():
        centre = (low + high) / 2
        activation_range = (high - low).clamp_min(_SMALLEST_RANGE)
        weight_range = linear.weight.abs().amax(0).clamp_min(_SMALLEST_RANGE)
        scale = (activation_range / weight_range).sqrt()
        linear.bias += linear.weight @ centre
        linear.weight *= scale
        norm.weight /= scale
        norm.bias.copy_((norm.bias - centre) / scale)


def _pairs(model: nn.Module) -> list[tuple[nn.Module, nn.Module]]:
    modules = dict(model.named_modules())
    names = [(f"{at}.{norm}", f"{at}.{linear}") for at in modules for norm, linear in _NORM_AND_LINEAR]
    found = [(modules[norm], modules[linear]) for norm, linear in names if norm in modules and linear in modules]
    return [
        (norm, linear)
        for norm, linear in found
        if isinstance(norm, nn.LayerNorm) and type(linear) is nn.Linear and None not in (norm.bias, linear.bias)
    ]


def _calibration_images(size: tuple[int, int]) -> Tensor:
    """Made-up pictures from coarse to fine, so that the export needs no data and is the same everywhere."""
    generator = torch.Generator().manual_seed(0)
    grids = [torch.rand(1, 3, side, side, generator=generator) * 2 - 1 for side in _NOISE_GRID_SIDES]
    return torch.cat([nn.functional.interpolate(grid, size, mode="bicubic") for grid in grids])
