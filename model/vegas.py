"""VEGAS: sampler, temporal attention, projector and an LLM with LoRA, joined."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple, assert_never

import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import Cache

from gift.model.backbone import Backbone
from gift.model.encoders import text_widths
from gift.model.example import Example, Pictures
from gift.model.projector import Projector
from gift.model.prompt import ProjectedFrames, lay_out
from gift.model.sampler import Hint, Sampler, uniform_frames
from gift.model.settings import TRAINING_STAGES, ModelSizes, TrainingStage
from gift.model.temporal import TemporalAttention
from gift.model.topk import hard_top_k, perturbed_top_k
from gift.runtime.pretrained import load_config

_LORA_TARGETS = ["q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj"]
_TARGET_TEMPERATURE = 0.25


class FrameChoice(Enum):
    LEARNED = auto()  # The sampler's top k.
    PERTURBED = auto()  # Its top k under noise, which has a gradient.
    UNIFORM = auto()  # Evenly spaced, without the sampler.


class EmbeddedPrompt(NamedTuple):
    embeddings: Tensor  # [tokens, width]
    logits: Tensor | None  # The sampler's, one a frame.
    frames: list[int]


class Vegas(nn.Module):
    def __init__(self, sizes: ModelSizes, dtype: torch.dtype = torch.float32) -> None:
        """`dtype` is that of the frozen weights; trained ones are always float32."""
        super().__init__()
        self.sizes = sizes
        self.backbone = backbone = Backbone(sizes.backbone, sizes.image_size, dtype)
        lora = LoraConfig(r=sizes.lora_rank, lora_alpha=2 * sizes.lora_rank, target_modules=_LORA_TARGETS)
        self.llm = inject_adapter_in_model(lora, backbone.llm)
        self.head = backbone.head
        frame_width, hint_width = text_widths(sizes.sampler.encoder)
        audio_width = load_config(sizes.audio_encoder).d_model
        self.sampler = Sampler(sizes.sampler, frame_width, hint_width)
        self.temporal = TemporalAttention(sizes.sampler.keep, backbone.patch_width)
        self.projector = Projector(backbone.projector, frame_width, audio_width, backbone.width)
        for parameter in self._parameters_trained_in(*TRAINING_STAGES).values():
            parameter.data = parameter.data.float()
        self.frame_choice = FrameChoice.LEARNED
        self.requires_grad_(False).eval()

    @property
    def device(self) -> torch.device:
        return self.head.weight.device

    def place(self, device: torch.device) -> "Vegas":
        self.backbone.whole.to(device)
        return self.to(device)

    def trained_state(self) -> dict[str, Tensor]:
        """All that a checkpoint has to hold."""
        return self._parameters_trained_in(*TRAINING_STAGES) | dict(self.projector.named_buffers(prefix="projector"))

    def enter_stage(self, stage: TrainingStage) -> list[nn.Parameter]:
        """Unfreezes what the stage trains, and gives that."""
        self.requires_grad_(False).train()
        self.sampler.train(stage == "sampler")
        self.frame_choice = FrameChoice.PERTURBED if stage == "sampler" else FrameChoice.LEARNED
        return [parameter.requires_grad_() for parameter in self._parameters_trained_in(stage).values()]

    def forward(self, batch: Sequence[Example]) -> tuple[Tensor, Tensor]:
        """([examples] mean loss on each response's tokens, [examples] the sampler's loss on its target frames)"""
        prompts = [self.prompt(example) for example in batch]
        responses = [self._response_tokens(example.response) for example in batch]
        scores = self.log_probabilities([prompt.embeddings for prompt in prompts], responses)
        target_losses = [
            self._target_loss(prompt.logits, example.target_frames)
            for prompt, example in zip(prompts, batch, strict=True)
        ]
        # Several processes must each give every trained parameter a gradient, whatever their records' modalities.
        anchor = 0 * sum(parameter.view(-1)[0] for parameter in self.parameters() if parameter.requires_grad)
        return torch.stack([-tokens.mean() for tokens in scores]) + anchor, torch.stack(target_losses)

    def prompt(self, example: Example) -> EmbeddedPrompt:
        frames, logits, audio = None, None, None
        if example.pictures:
            patches, logits, indices = self._select_frames(example.pictures, example.hint)
            summaries = self.projector.frames(example.pictures.embeddings[indices].to(self.device))
            frames = ProjectedFrames(indices, self.projector.patches(patches), summaries)
        if example.audio is not None:
            audio = self.projector.audio(example.audio.to(self.device).float())
        embeddings = lay_out(self.backbone, self.sizes, example, frames, audio)
        return EmbeddedPrompt(embeddings, logits, frames.indices if frames else [])

    def log_probabilities(
        self, prompts: Sequence[Tensor], responses: Sequence[list[int]], cache: Cache | None = None
    ) -> list[Tensor]:
        """Of each response's tokens. Padding is on the right, where causal attention never looks."""
        rows = [
            torch.cat([prompt, self.backbone.embed(tokens[:-1])])
            for prompt, tokens in zip(prompts, responses, strict=True)
        ]
        padded = pad_sequence(rows, batch_first=True)
        hidden = self.llm(inputs_embeds=padded, cache=cache, use_cache=cache is not None).last_hidden_state
        states = torch.cat([hidden[at, len(prompt) - 1 : len(rows[at])] for at, prompt in enumerate(prompts)])
        wanted = torch.tensor([token for tokens in responses for token in tokens], device=states.device)
        losses = nn.functional.cross_entropy(self.head(states).float(), wanted, reduction="none")
        return list((-losses).split([len(tokens) for tokens in responses]))

    def _modules_trained_in(self, stage: TrainingStage) -> list[nn.Module]:
        match stage:
            case "sampler":
                return [self.sampler, self.temporal]
            case "traits":
                return [self.projector]
            case "joint":
                adapted = [layer for layer in self.llm.modules() if isinstance(layer, LoraLayer)]
                return [self.projector, *(half for layer in adapted for half in (layer.lora_A, layer.lora_B))]
        assert_never(stage)

    def _parameters_trained_in(self, *stages: TrainingStage) -> dict[str, nn.Parameter]:
        """In the model's own order, by which a checkpoint numbers the optimiser's state."""
        modules = [module for stage in stages for module in self._modules_trained_in(stage)]
        trained = {parameter for module in modules for parameter in module.parameters()}
        return {name: parameter for name, parameter in self.named_parameters() if parameter in trained}

    def _select_frames(self, pictures: Pictures, hint: Hint | None) -> tuple[Tensor, Tensor | None, list[int]]:
        """([kept, patches, patch width], the sampler's logits if it was asked, the kept frames' indices)"""

        def patches_of(indices: Sequence[int]) -> Tensor:
            return pictures.patches(indices).to(self.device).float()

        if not pictures.is_video:
            return patches_of([0]), None, [0]
        sizes, count = self.sizes.sampler, len(pictures.embeddings)
        keep = min(sizes.keep, count)
        if self.frame_choice is FrameChoice.UNIFORM or hint is None:
            indices = uniform_frames(count, keep).tolist()
            return self.temporal(patches_of(indices)), None, indices
        hint = Hint(hint.tokens.to(self.device).float(), hint.pooled.to(self.device).float())
        logits = self.sampler(pictures.embeddings.to(self.device), hint)
        indices = hard_top_k(logits, keep).tolist()
        if self.frame_choice is FrameChoice.PERTURBED:
            weights = perturbed_top_k(logits, keep, sizes.noise_samples, sizes.sigma)
            patches = torch.einsum("kn,npw->kpw", weights, patches_of(range(count)))
        else:
            patches = patches_of(indices)
        return self.temporal(patches), logits, indices

    def _response_tokens(self, text: str) -> list[int]:
        tokens = self.backbone.text_tokens(f" {text}") + self.backbone.template_tokens(self.backbone.template.end)
        return tokens[: self.sizes.response_tokens]

    def _target_loss(self, logits: Tensor | None, targets: Sequence[int]) -> Tensor:
        if logits is None or not targets or self.frame_choice is not FrameChoice.PERTURBED:
            return torch.zeros((), device=self.device)
        shares = (logits / _TARGET_TEMPERATURE).log_softmax(0)[list(targets)]
        return -(shares.mean() + torch.tensor(len(targets)).log())
