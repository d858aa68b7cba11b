"""Whisper's encoder on sound of any length up to 30 s, without the padding that transcription needs."""

from typing import Any

import numpy as np
import torch

from gift.runtime.pretrained import load_preprocessor, load_pretrained
from gift.schemas.types import SAMPLE_RATE
from gift.transforms.networks.whisper_network import encoder_input


class SpeechEncoder:
    def __init__(self, name: str, layers: int) -> None:
        self._encoder = load_pretrained("WhisperModel", name, encoder_layers=layers, decoder_layers=0).encoder
        self._extractor = load_preprocessor("WhisperFeatureExtractor", name)

    @torch.inference_mode()
    def __call__(self, samples: np.ndarray) -> np.ndarray:
        """[layers, width]: each layer's mean over time. Recording level is taken out first."""
        samples = np.pad(samples, (0, max(0, 1600 - len(samples))))
        levelled = samples * (0.05 / max(float(np.sqrt(np.mean(samples**2))), 1e-6))
        mel = self._extractor(
            levelled, sampling_rate=SAMPLE_RATE, padding="longest", return_tensors="pt"
        ).input_features
        return torch.cat([state.mean(1) for state in self._states(mel)]).float().cpu().numpy()

    def _states(self, mel: Any) -> list[Any]:
        encoder = self._encoder
        hidden = encoder_input(encoder, mel.to(encoder.conv1.weight))
        states = []
        for layer in encoder.layers:
            hidden = layer(hidden, None)
            states.append(hidden)
        return states
