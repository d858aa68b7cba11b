"""The frozen encoders of hints and of sound."""

import numpy as np
import torch
from torch import Tensor

from gift.model.sampler import Hint
from gift.runtime.errors import SetupError
from gift.runtime.pretrained import load_config, load_frozen, load_preprocessor
from gift.runtime.whisper_encoder import WINDOW_SECONDS, layer_states
from gift.schemas.types import SAMPLE_RATE


def text_widths(name: str) -> tuple[int, int]:
    """(width of a frame's embedding, width of a hint's tokens)"""
    config = load_config(name)
    if config.model_type not in ("siglip", "clip"):
        raise SetupError(f"model.sampler.encoder must be SigLIP or CLIP in transformers' layout; {name} is not.")
    return getattr(config, "projection_dim", config.text_config.hidden_size), config.text_config.hidden_size


class HintEncoder:
    def __init__(self, name: str, device: torch.device) -> None:
        self._is_siglip = load_config(name).model_type == "siglip"
        class_name = "SiglipTextModel" if self._is_siglip else "CLIPTextModelWithProjection"
        self._model = load_frozen(class_name, name).to(device)
        self._tokenizer = load_preprocessor("AutoTokenizer", name)

    @torch.no_grad()
    def __call__(self, text: str) -> Hint:
        limit = self._model.config.max_position_embeddings
        length = len(self._tokenizer(text, max_length=limit, truncation=True).input_ids)
        padded = self._tokenizer(text, padding="max_length", max_length=limit, truncation=True, return_tensors="pt")
        output = self._model(padded.input_ids.to(self._model.device))
        pooled = output.pooler_output if self._is_siglip else output.text_embeds
        return Hint(output.last_hidden_state[0, :length], torch.nn.functional.normalize(pooled[0], dim=0))


class AudioEncoder:
    """The lower two thirds of Whisper's encoder, where the manner of speaking is still told from the words."""

    def __init__(self, name: str, device: torch.device) -> None:
        depth = max(1, 2 * load_config(name).encoder_layers // 3)
        self._encoder = load_frozen("WhisperModel", name, encoder_layers=depth, decoder_layers=0).encoder.to(device)
        self._extractor = load_preprocessor("WhisperFeatureExtractor", name)

    @torch.no_grad()
    def __call__(self, samples: np.ndarray, tokens: int) -> Tensor:
        """[tokens, width]: the mean over each equal stretch of the sound."""
        window = WINDOW_SECONDS * SAMPLE_RATE
        pieces = [samples[at : at + window] for at in range(0, max(1, len(samples)), window)]
        states = [layer_states(self._encoder, self._extractor, piece)[-1][0] for piece in pieces]
        return torch.nn.functional.adaptive_avg_pool1d(torch.cat(states).T, tokens).T
