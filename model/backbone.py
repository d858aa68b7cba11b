"""The pretrained video-language model that VEGAS starts from, taken apart into its eye, projector and LLM."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from PIL import Image, ImageOps
from torch import Tensor

from gift.model.loading import load
from gift.runtime.errors import SetupError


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
_CLIP_MEAN, _CLIP_SPREAD = (0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)


class Backbone:
    def __init__(self, name: str, image_size: int, dtype: torch.dtype) -> None:
        config = load("AutoConfig", name)
        if config.model_type not in _TEMPLATES:
            raise SetupError(f"{name} is a {config.model_type} model; the backbone must be SmolVLM or Video-LLaVA.")
        self._is_smol, self._size = config.model_type == "smolvlm", image_size
        step = config.vision_config.patch_size * getattr(config, "scale_factor", 1)
        if image_size % step or not (self._is_smol or image_size == config.vision_config.image_size):
            needed = f"a multiple of {step}" if self._is_smol else config.vision_config.image_size
            raise SetupError(f"model.image_size must be {needed} for {name}.")
        self.whole: Any = load("AutoModelForImageTextToText", name, dtype=dtype)
        self.tokenizer, self.template = load("AutoTokenizer", name), _TEMPLATES[config.model_type]
        parts = self.whole.model
        self.llm = parts.text_model if self._is_smol else parts.language_model
        self.projector = parts.connector if self._is_smol else parts.multi_modal_projector
        self.head = self.whole.lm_head
        self.patch_width, self.width = config.vision_config.hidden_size, config.text_config.hidden_size

    def pixels(self, images: Sequence[Image.Image]) -> Tensor:
        size, mean, spread = (self._size,) * 2, *(((0.5,) * 3,) * 2 if self._is_smol else (_CLIP_MEAN, _CLIP_SPREAD))
        fit = (
            (lambda x: x.resize(size, Image.Resampling.LANCZOS)) if self._is_smol else (lambda x: ImageOps.fit(x, size))
        )
        scaled = np.stack([np.asarray(fit(image.convert("RGB")), np.float32) / 255 for image in images])
        return torch.from_numpy((scaled - mean) / spread).permute(0, 3, 1, 2).float()

    @torch.no_grad()
    def see(self, images: Sequence[Image.Image], *, is_video: bool) -> Tensor:
        """[images, patches, patch width], from the frozen encoder."""
        parts = self.whole.model
        eye = parts.vision_model if self._is_smol else parts.video_tower if is_video else parts.image_tower
        pixels = self.pixels(images).to(eye.device, eye.dtype)
        if self._is_smol:
            return eye(pixels).last_hidden_state
        patches = eye(pixels, output_hidden_states=True).hidden_states[self.whole.config.vision_feature_layer]
        return patches if is_video else patches[:, 1:]

    def marks(self, text: str) -> list[int]:
        return self.tokenizer.encode(text, add_special_tokens=False) if text else []

    def words(self, text: str) -> list[int]:
        """Users' text: whatever it holds, it yields no control token."""
        return self.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True)
