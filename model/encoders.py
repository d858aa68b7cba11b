"""The frozen encoders of hints, of faces and of sound."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from transformers import PreTrainedModel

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


def _tower(name: str, kind: Literal["Text", "Vision"]) -> PreTrainedModel:
    config = load_config(name)
    if config.model_type == "siglip":
        return load_frozen(f"Siglip{kind}Model", name)
    # A tower's own config may hold a default in place of the model's width.
    return load_frozen(f"CLIP{kind}ModelWithProjection", name, projection_dim=config.projection_dim)


class HintEncoder:
    def __init__(self, name: str, device: torch.device) -> None:
        self._is_siglip = load_config(name).model_type == "siglip"
        self._model = _tower(name, "Text").to(device)
        self._tokenizer = load_preprocessor("AutoTokenizer", name)

    @torch.no_grad()
    def __call__(self, texts: Sequence[str]) -> list[Hint]:
        fitted = {"max_length": self._model.config.max_position_embeddings, "truncation": True}
        lengths = map(len, self._tokenizer(list(texts), **fitted).input_ids)
        padded = self._tokenizer(list(texts), padding="max_length", return_tensors="pt", **fitted)
        output = self._model(padded.input_ids.to(self._model.device))
        pooled = torch.nn.functional.normalize(output.pooler_output if self._is_siglip else output.text_embeds, dim=1)
        return [Hint(output.last_hidden_state[at, :length], pooled[at]) for at, length in enumerate(lengths)]


class FaceEncoder:
    """The frame encoder's image tower, which tells expressions apart far better than a small backbone's does."""

    def __init__(self, name: str, device: torch.device) -> None:
        self._is_siglip = load_config(name).model_type == "siglip"
        self._model = _tower(name, "Vision").to(device)
        self._processor = load_preprocessor("AutoImageProcessor", name)

    @torch.no_grad()
    def __call__(self, faces: Sequence[Image.Image]) -> Tensor:
        """[faces, frame width]"""
        output = self._model(self._processor(list(faces), return_tensors="pt").pixel_values.to(self._model.device))
        return output.pooler_output if self._is_siglip else output.image_embeds


class AudioEncoder:
    """The lower two thirds of Whisper's encoder, where the manner of speaking is still told from the words."""

    def __init__(self, name: str, device: torch.device) -> None:
        depth = max(1, 2 * load_config(name).encoder_layers // 3)
        self._encoder = load_frozen("WhisperModel", name, encoder_layers=depth, decoder_layers=0).encoder.to(device)
        self._extractor = load_preprocessor("WhisperFeatureExtractor", name)

    @torch.no_grad()
    def __call__(self, samples: np.ndarray) -> Tensor:
        """[50 a second, width]"""
        window = WINDOW_SECONDS * SAMPLE_RATE
        pieces = [samples[at : at + window] for at in range(0, max(1, len(samples)), window)]
        return torch.cat([layer_states(self._encoder, self._extractor, piece)[-1][0] for piece in pieces])
