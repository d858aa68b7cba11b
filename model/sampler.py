"""The language-guided sampler: one logit for each frame, given a hint."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from gift.model.settings import SamplerSizes
from gift.runtime.spacing import evenly_spaced

_TIE_BREAK = 1e-4
_GATE_GAIN = 1500  # So that the gate opens before the transformer can learn a few sources by heart.
_WAVES = 6
_NEIGHBOURS = 2  # On each side.


class Hint(NamedTuple):
    tokens: Tensor  # [tokens, text width]
    pooled: Tensor  # [frame width], a unit vector in the frames' space


class FrameOrder(nn.Module):
    """Tells each frame its place in the clip, for "first", and what is beside it, for "just before"."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.places = nn.Linear(_WAVES, width)
        self.neighbours = nn.Conv1d(width, width, 2 * _NEIGHBOURS + 1, padding=_NEIGHBOURS)

    def forward(self, frames: Tensor) -> Tensor:
        """[n, width] -> the same."""
        place = torch.linspace(0, torch.pi, len(frames), device=frames.device)
        waves = torch.outer(place, torch.arange(1.0, _WAVES + 1, device=frames.device)).cos()
        return frames + self.places(waves) + self.neighbours(frames.T).T


class Sampler(nn.Module):
    def __init__(self, sizes: SamplerSizes, frame_width: int, text_width: int, *, knows_order: bool = True) -> None:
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
        self.order = FrameOrder(sizes.width) if knows_order else nn.Identity()

    def forward(self, frames: Tensor, hint: Hint) -> Tensor:
        """[n, frame width] unit vectors -> [n] logits. Untrained, the top k are evenly spaced."""
        with torch.autocast(frames.device.type, enabled=False):  # The gate would multiply half precision's rounding.
            frames = frames.float()
            seen, read = self.order(self.frames(frames)), self.words(hint.tokens.float())
            tokens = torch.cat([seen + self.modality[0], read + self.modality[1]])[None]
            for layer in self.layers:
                tokens = layer(tokens)
            learned = self.head(self.norm(tokens[0, : len(frames)]))[:, 0] / self.head.in_features**0.5
            match = frames @ hint.pooled.float()
        even = torch.zeros_like(learned)
        even[evenly_spaced(range(len(frames)), self.keep)] = _TIE_BREAK
        return learned + _GATE_GAIN * self.match_gate * (match - match.mean()) + even
