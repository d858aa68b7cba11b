"""Whisper's encoder on sound of any length up to 30 s, without the padding that transcription needs."""

import numpy as np
from torch import Tensor, nn
from torch.nn.functional import gelu
from transformers import WhisperFeatureExtractor

WINDOW_SECONDS = 30
_FEWEST_SAMPLES = 1600  # A tenth of a second, which gives the spectrogram and the convolutions a few frames.


def pad_short(samples: np.ndarray) -> np.ndarray:
    return np.pad(samples, (0, max(0, _FEWEST_SAMPLES - len(samples))))


def embed_mel(encoder: nn.Module, mel: Tensor) -> Tensor:
    """[1, bands, frames] -> [1, frames / 2, width], the input of the first layer."""
    hidden = gelu(encoder.conv2(gelu(encoder.conv1(mel)))).transpose(1, 2)
    return hidden + encoder.embed_positions.weight[: hidden.shape[1]]


def layer_states(encoder: nn.Module, extractor: WhisperFeatureExtractor, samples: np.ndarray) -> list[Tensor]:
    """Each layer's output, [1, frames, width]."""
    features = extractor(
        pad_short(samples), sampling_rate=extractor.sampling_rate, padding="longest", return_tensors="pt"
    )
    hidden = embed_mel(encoder, features.input_features.to(encoder.conv1.weight))
    states = []
    for layer in encoder.layers:
        hidden = layer(hidden, None)
        states.append(hidden)
    return states
