"""The social traits projector: from the frozen encoders' features to the language model's embeddings."""

import torch
from torch import Tensor, nn

_SPREAD_FLOOR = 0.1  # Of the mean spread, lest a feature that hardly varies be blown up.
_MOST_DEVIATIONS = 6


class Branch(nn.Module):
    """A new way into the language model. It starts at zero, and is added onto tokens that are there already."""

    def __init__(self, feature_width: int, width: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(feature_width, width), nn.GELU(), nn.Linear(width, width))
        nn.init.zeros_(self.layers[2].weight)
        nn.init.zeros_(self.layers[2].bias)
        self.register_buffer("mean", torch.zeros(feature_width))
        self.register_buffer("spread", torch.ones(feature_width))

    def standardise(self, features: Tensor) -> None:
        """From [samples, feature width]. What tells two voices or faces apart is small beside what all share."""
        spread, mean = torch.std_mean(features, dim=0)
        self.mean.copy_(mean)
        self.spread.copy_(spread + _SPREAD_FLOOR * spread.mean() + 1e-6)

    def forward(self, features: Tensor) -> Tensor:
        """[n, feature width] -> [n, width]"""
        return self.layers(((features - self.mean) / self.spread).clamp(-_MOST_DEVIATIONS, _MOST_DEVIATIONS))


class Projector(nn.Module):
    """Patches go through the backbone's own pretrained projector. Sound and frame embeddings get a new branch each.

    The embeddings come with the dataset, and hold what a backbone that is run on small frames cannot see.
    """

    def __init__(self, patches: nn.Module, frame_width: int, audio_width: int, width: int) -> None:
        super().__init__()
        self.patches = patches
        self.frames = Branch(frame_width, width)
        self.audio = Branch(audio_width, width)
