"""Temporal attention: relates the chosen frames, which are unevenly spaced, at each patch position."""

import math

import torch
from torch import Tensor, nn


class TemporalAttention(nn.Module):
    def __init__(self, slots: int, width: int) -> None:
        super().__init__()
        self.slots = nn.Parameter(0.02 * torch.randn(slots, width))
        self.norm = nn.LayerNorm(width)
        self.attention = nn.MultiheadAttention(width, math.gcd(width, 8), batch_first=True)
        nn.init.zeros_(self.attention.out_proj.weight)  # So that it starts as the identity.

    def forward(self, patches: Tensor) -> Tensor:
        """[k, patches, width] -> the same."""
        over_time = self.norm(patches.transpose(0, 1) + self.slots[: len(patches)])
        return patches + self.attention(over_time, over_time, over_time, need_weights=False)[0].transpose(0, 1)
