"""The first layers of Whisper's encoder, on sound of any length, as one graph."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from gift.runtime.pretrained import load_pretrained
from gift.runtime.whisper_encoder import embed_mel


class SpeechLayers(nn.Module):
    """`layers` are those whose output is wanted, counted from 1."""

    def __init__(self, name: str, layers: Sequence[int]) -> None:
        super().__init__()
        self.encoder = load_pretrained("WhisperModel", name, encoder_layers=max(layers), decoder_layers=0).encoder
        self._layers = layers

    def forward(self, mel: Tensor) -> Tensor:
        """[1, bands, frames] -> [frames / 2, layers, width]"""
        hidden, states = embed_mel(self.encoder, mel), []
        for number, layer in enumerate(self.encoder.layers, 1):
            hidden = layer(hidden, None)
            if number in self._layers:
                states.append(hidden[0])
        return torch.stack(states, 1)
