"""The social traits projector: from the frozen encoders' features to the language model's embeddings."""

import torch
from torch import Tensor, nn


class Projector(nn.Module):
    """Pictures go through the backbone's own pretrained projector. Sound has a new one, which starts at zero."""

    def __init__(self, pictures: nn.Module, audio_width: int, width: int) -> None:
        super().__init__()
        self.pictures = pictures
        self.audio = nn.Sequential(nn.Linear(audio_width, width), nn.GELU(), nn.Linear(width, width))
        nn.init.zeros_(self.audio[2].weight)
        nn.init.zeros_(self.audio[2].bias)
        # What tells two voices apart is small beside what all sounds share, so features are standardised.
        self.register_buffer("audio_mean", torch.zeros(audio_width))
        self.register_buffer("audio_spread", torch.ones(audio_width))

    def hear(self, features: Tensor) -> Tensor:
        """[tokens, audio width] -> [tokens, width]"""
        return self.audio(((features - self.audio_mean) / self.audio_spread).clamp(-6, 6))
