"""The frozen encoders of hints and of sound."""

import numpy as np
import torch
from torch import Tensor

from gift.model.loading import load
from gift.model.sampler import Hint
from gift.runtime.errors import SetupError
from gift.schemas.types import SAMPLE_RATE


def text_widths(name: str) -> tuple[int, int]:
    """(width of a frame's embedding, width of a hint's tokens)"""
    config = load("AutoConfig", name)
    if config.model_type not in ("siglip", "clip"):
        raise SetupError(f"model.sampler.encoder must be SigLIP or CLIP in transformers' layout; {name} is not.")
    return getattr(config, "projection_dim", config.text_config.hidden_size), config.text_config.hidden_size


class HintEncoder:
    def __init__(self, name: str, device: torch.device) -> None:
        self._is_siglip = load("AutoConfig", name).model_type == "siglip"
        self._model = load("SiglipTextModel" if self._is_siglip else "CLIPTextModelWithProjection", name).to(device)
        self._tokenizer = load("AutoTokenizer", name)

    @torch.no_grad()
    def __call__(self, text: str) -> Hint:
        limit = self._model.config.max_position_embeddings
        length = len(self._tokenizer(text, max_length=limit, truncation=True).input_ids)
        ids = self._tokenizer(
            text, padding="max_length", max_length=limit, truncation=True, return_tensors="pt"
        ).input_ids
        output = self._model(ids.to(self._model.device))
        pooled = output.pooler_output if self._is_siglip else output.text_embeds
        return Hint(output.last_hidden_state[0, :length], torch.nn.functional.normalize(pooled[0], dim=0))


class AudioEncoder:
    """The lower two thirds of Whisper's encoder, where the manner of speaking is still told from the words."""

    def __init__(self, name: str, device: torch.device) -> None:
        depth = max(1, 2 * load("AutoConfig", name).encoder_layers // 3)
        self._encoder = load("WhisperModel", name, encoder_layers=depth, decoder_layers=0).encoder.to(device)
        self._extractor = load("WhisperFeatureExtractor", name)

    @torch.no_grad()
    def __call__(self, samples: np.ndarray, tokens: int) -> Tensor:
        """[tokens, width]: the mean over each equal stretch of the sound."""
        encoder, window, states = self._encoder, 30 * SAMPLE_RATE, []
        for at in range(0, max(1, len(samples)), window):
            piece = samples[at : at + window]
            piece = np.pad(piece, (0, max(0, 1600 - len(piece))))
            mel = self._extractor(
                piece, sampling_rate=SAMPLE_RATE, padding="longest", return_tensors="pt"
            ).input_features
            hidden = mel.to(encoder.conv1.weight)
            for convolution in (encoder.conv1, encoder.conv2):
                hidden = torch.nn.functional.gelu(convolution(hidden))
            hidden = hidden.mT + encoder.embed_positions.weight[: hidden.shape[2]]
            for layer in encoder.layers:
                hidden = layer(hidden, None)
            states.append(hidden[0])
        return torch.nn.functional.adaptive_avg_pool1d(torch.cat(states).T, tokens).T
