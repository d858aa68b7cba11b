"""Features of a voice, from the layers of Whisper's encoder."""

import numpy as np
import torch

from gift.runtime.pretrained import load_preprocessor, load_pretrained
from gift.runtime.whisper_encoder import layer_states, pad_short

_LEVEL = 0.05  # The root mean square that every sound is brought to.
_SILENCE = 1e-6


class SpeechEncoder:
    def __init__(self, name: str, layers: int) -> None:
        self._encoder = load_pretrained("WhisperModel", name, encoder_layers=layers, decoder_layers=0).encoder
        self._extractor = load_preprocessor("WhisperFeatureExtractor", name)

    @torch.inference_mode()
    def __call__(self, samples: np.ndarray) -> np.ndarray:
        """Up to 30 s of sound -> [layers, width], each layer's mean over time. Recording level is taken out first."""
        samples = pad_short(samples)
        level = max(float(np.sqrt(np.mean(samples**2))), _SILENCE)
        states = layer_states(self._encoder, self._extractor, samples * (_LEVEL / level))
        return torch.cat([state.mean(1) for state in states]).float().cpu().numpy()
