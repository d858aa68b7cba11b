"""The language-guided sampler: one logit for each frame, given a hint."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from gift.model.settings import SamplerSizes

_TIE_BREAK = 1e-4
_GATE_GAIN = 1500  # So that the gate opens before the transformer can learn a few sources by heart.


class Hint(NamedTuple):
    tokens: Tensor  # [tokens, text width]
    pooled: Tensor  # [frame width], a unit vector in the frames' space


def uniform_frames(count: int, keep: int, device: torch.device | None = None) -> Tensor:
    keep = min(keep, count)
    return ((torch.arange(keep, device=device) + 0.5) * count / keep).long()


class Sampler(nn.Module):
    def __init__(self, sizes: SamplerSizes, frame_width: int, text_width: int) -> None:
        super().__init__()
        self.keep = sizes.keep
        self.frames = nn.Sequential(nn.LayerNorm(frame_width), nn.Linear(frame_width, sizes.width))
        self.words = nn.Sequential(nn.LayerNorm(text_width), nn.Linear(text_width, sizes.width))
        self.modality = nn.Parameter(0.02 * torch.randn(2, sizes.width))
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(
                sizes.width, sizes.heads, sizes.feed_forward, sizes.dropout, batch_first=True, norm_first=True
            )
            for _ in range(sizes.layers)
        )
        self.norm = nn.LayerNorm(sizes.width)
        self.head = nn.Linear(sizes.width, 1, bias=False)
        nn.init.zeros_(self.head.weight)
        # The encoder already knows which frames match a text. A gate on that spares relearning it from few records.
        self.match_gate = nn.Parameter(torch.zeros(1))

    def forward(self, frames: Tensor, hint: Hint) -> Tensor:
        """[n, frame width] unit vectors -> [n] logits. Untrained, the top k are evenly spaced."""
        tokens = torch.cat([self.frames(frames) + self.modality[0], self.words(hint.tokens) + self.modality[1]])[None]
        for layer in self.layers:
            tokens = layer(tokens)
        learned = self.head(self.norm(tokens[0, : len(frames)]))[:, 0].float() / self.head.in_features**0.5
        match = frames.float() @ hint.pooled.float()
        logits = learned + _GATE_GAIN * self.match_gate * (match - match.mean())
        even = torch.zeros_like(logits).index_fill(0, uniform_frames(len(frames), self.keep, logits.device), _TIE_BREAK)
        return logits + even
