"""The pretrained video-language model that VEGAS starts from, taken apart into vision tower, projector and LLM."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image, ImageOps
from torch import Tensor, nn
from transformers import PreTrainedConfig, PreTrainedTokenizerBase

from gift.runtime.errors import SetupError
from gift.runtime.pretrained import load_config, load_frozen, load_preprocessor


class Template(NamedTuple):
    """The backbone's own chat format: opening, each frame between its marks, gap, text, closing, answer, end."""

    opening: str
    before_frame: str
    after_frame: str
    gap: str
    closing: str
    end: str


_FAKE = "<fake_token_around_image>"
_TEMPLATES = {
    "smolvlm": Template(
        "<|im_start|>User:", f"{_FAKE}<global-img>", _FAKE, "", "<end_of_utterance>\nAssistant:", "<end_of_utterance>"
    ),
    "video_llava": Template("<s>USER: ", "", "", "\n", " ASSISTANT:", "</s>"),
}
_SIGLIP_MEAN = _SIGLIP_STD = (0.5, 0.5, 0.5)
_CLIP_MEAN = (0.48145466, 0.4578275, 0.40821073)
_CLIP_STD = (0.26862954, 0.26130258, 0.27577711)


class Backbone:
    def __init__(self, name: str, image_size: int, dtype: torch.dtype) -> None:
        config = load_config(name)
        _check(name, config, image_size)
        self._is_smol = config.model_type == "smolvlm"
        self._size = (image_size, image_size)
        self.whole = load_frozen("AutoModelForImageTextToText", name, dtype=dtype)
        self.tokenizer: PreTrainedTokenizerBase = load_preprocessor("AutoTokenizer", name)
        self.template = _TEMPLATES[config.model_type]
        parts = self.whole.model
        self.llm: nn.Module = parts.text_model if self._is_smol else parts.language_model
        self.projector: nn.Module = parts.connector if self._is_smol else parts.multi_modal_projector
        self.head: nn.Linear = self.whole.lm_head
        self.patch_width: int = config.vision_config.hidden_size
        self.width: int = config.text_config.hidden_size

    @torch.no_grad()
    def encode_images(self, images: Sequence[Image.Image], *, is_video: bool) -> Tensor:
        """[images, patches, patch width], from the frozen vision tower."""
        tower = self._vision_tower(is_video=is_video)
        pixels = self._pixels(images).to(tower.device, tower.dtype)
        if self._is_smol:
            return tower(pixels).last_hidden_state
        patches = tower(pixels, output_hidden_states=True).hidden_states[self.whole.config.vision_feature_layer]
        return patches if is_video else patches[:, 1:]

    def template_tokens(self, text: str) -> list[int]:
        return self.tokenizer.encode(text, add_special_tokens=False) if text else []

    def text_tokens(self, text: str) -> list[int]:
        """Users' text: whatever it holds, it yields no control token."""
        return self.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True)

    def embed(self, tokens: Sequence[int]) -> Tensor:
        """[tokens, width]"""
        return self.llm.get_input_embeddings()(torch.tensor(tokens, dtype=torch.long, device=self.head.weight.device))

    def _vision_tower(self, *, is_video: bool) -> nn.Module:
        parts = self.whole.model
        if self._is_smol:
            return parts.vision_model
        return parts.video_tower if is_video else parts.image_tower

    def _pixels(self, images: Sequence[Image.Image]) -> Tensor:
        images = [image.convert("RGB") for image in images]
        if self._is_smol:
            fitted = [image.resize(self._size, Image.Resampling.LANCZOS) for image in images]
            mean, std = _SIGLIP_MEAN, _SIGLIP_STD
        else:
            fitted = [ImageOps.fit(image, self._size) for image in images]
            mean, std = _CLIP_MEAN, _CLIP_STD
        scaled = np.stack([np.asarray(image, np.float32) / 255 for image in fitted])
        return torch.from_numpy((scaled - mean) / std).permute(0, 3, 1, 2).float()


def pixels_a_token(config: PreTrainedConfig) -> int:
    """The side of the square that one of a frame's tokens stands for."""
    return config.vision_config.patch_size * getattr(config, "scale_factor", 1)


def _check(name: str, config: PreTrainedConfig, image_size: int) -> None:
    if config.model_type not in _TEMPLATES:
        raise SetupError(f"{name} is a {config.model_type} model; the backbone must be SmolVLM or Video-LLaVA.")
    if config.model_type == "smolvlm":
        if image_size % pixels_a_token(config):
            raise SetupError(f"model.image_size must be a multiple of {pixels_a_token(config)} for {name}.")
    elif image_size != config.vision_config.image_size:
        raise SetupError(f"model.image_size must be {config.vision_config.image_size} for {name}.")
