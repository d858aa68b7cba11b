"""VEGAS: sampler, temporal attention, projector, trait readers and an LLM with LoRA, joined."""

from collections.abc import Sequence
from typing import NamedTuple, assert_never

import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import Cache

from gift.model.backbone import Backbone
from gift.model.checkpoint import FORMAT_VERSION
from gift.model.encoders import text_widths
from gift.model.example import CloseUp, Example, Pictures, Sound, frames_during
from gift.model.format_1_layout import Format1Layout
from gift.model.layout import Layout, ProjectedFrames
from gift.model.projector import Projector
from gift.model.sampler import Hint, Sampler
from gift.model.settings import TRAINING_STAGES, ModelSizes, TrainingStage
from gift.model.temporal import TemporalAttention
from gift.model.topk import hard_top_k, perturbed_top_k
from gift.model.trait_readers import TraitReaders
from gift.runtime.pretrained import load_config
from gift.runtime.spacing import evenly_spaced

_LORA_TARGETS = ["q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj"]
_TARGET_TEMPERATURE = 0.25


class Selection(NamedTuple):
    frames: list[int]
    logits: Tensor | None = None  # The sampler's, one a frame, if it was asked.
    scores: Tensor | None = None  # The same, with the frames that the question names put first.


class EmbeddedPrompt(NamedTuple):
    embeddings: Tensor  # [tokens, width]
    selection: Selection


class Vegas(nn.Module):
    def __init__(self, sizes: ModelSizes, dtype: torch.dtype = torch.float32, version: int = FORMAT_VERSION) -> None:
        """`dtype` is that of the frozen weights; trained ones are always float32. `version` is the run's format."""
        super().__init__()
        self.sizes, self._knows_time = sizes, version > 1
        self.backbone = backbone = Backbone(sizes.backbone, sizes.image_size, dtype)
        lora = LoraConfig(r=sizes.lora_rank, lora_alpha=2 * sizes.lora_rank, target_modules=_LORA_TARGETS)
        self.llm = inject_adapter_in_model(lora, backbone.llm)
        self.head = backbone.head
        frame_width, hint_width = text_widths(sizes.sampler.encoder)
        audio_width = load_config(sizes.audio_encoder).d_model
        self.sampler = Sampler(sizes.sampler, frame_width, hint_width, knows_order=self._knows_time)
        self.temporal = TemporalAttention(sizes.sampler.keep, backbone.patch_width)
        self.projector = Projector(backbone.projector, frame_width, audio_width, backbone.width)
        self.readers = TraitReaders(frame_width, audio_width, backbone.width)
        for parameter in self._parameters_trained_in(*TRAINING_STAGES).values():
            parameter.data = parameter.data.float()
        self.layout = (Layout if self._knows_time else Format1Layout)(backbone, self.projector, self.readers, sizes)
        self.requires_grad_(False).eval()

    @property
    def device(self) -> torch.device:
        return self.head.weight.device

    def place(self, device: torch.device) -> "Vegas":
        self.backbone.whole.to(device)
        return self.to(device)

    def trained_state(self) -> dict[str, Tensor]:
        """All that a checkpoint has to hold."""
        fitted = dict(self.projector.named_buffers(prefix="projector"))
        if self._knows_time:
            fitted |= dict(self.readers.named_buffers(prefix="readers"))
        return self._parameters_trained_in(*TRAINING_STAGES) | fitted

    def enter_stage(self, stage: TrainingStage) -> list[nn.Parameter]:
        """Unfreezes what the stage trains, and gives that."""
        self.requires_grad_(False).train()
        self.sampler.train(stage == "sampler")
        return [parameter.requires_grad_() for parameter in self._parameters_trained_in(stage).values()]

    def forward(self, batch: Sequence[Example]) -> tuple[Tensor, Tensor]:
        """([examples] mean loss on each response's tokens, [examples] the sampler's loss on its target frames)"""
        prompts = [self.prompt(example) for example in batch]
        responses = [self.layout.response_tokens(example.response) for example in batch]
        scores = self.log_probabilities([prompt.embeddings for prompt in prompts], responses)
        target_losses = [
            self._target_loss(prompt.selection.logits, example.target_frames)
            for prompt, example in zip(prompts, batch, strict=True)
        ]
        # Several processes must each give every trained parameter a gradient, whatever their records' modalities.
        anchor = 0 * sum(parameter.view(-1)[0] for parameter in self.parameters() if parameter.requires_grad)
        return torch.stack([-tokens.mean() for tokens in scores]) + anchor, torch.stack(target_losses)

    def prompt(self, example: Example) -> EmbeddedPrompt:
        example, frames = self._placed(example), None
        selection = self.select(example)
        if pictures := example.pictures:
            patches = self.projector.patches(self._patches(pictures, selection))
            summaries = self.projector.frames(pictures.embeddings[selection.frames])
            frames = ProjectedFrames(selection.frames, patches, summaries)
        return EmbeddedPrompt(self.layout.embed(example, frames), selection)

    def select(self, example: Example) -> Selection:
        pictures, keep = example.pictures, self.sizes.sampler.keep
        if pictures is None:
            return Selection([])
        if example.frames is not None:
            return Selection(list(example.frames))
        if example.hint is None:
            return Selection(evenly_spaced(range(len(pictures.embeddings)), keep))
        logits = self.sampler(pictures.embeddings.to(self.device), Hint(*(own.to(self.device) for own in example.hint)))
        lead = torch.zeros_like(logits)
        lead[self._named_frames(example, pictures)] = 1 + logits.detach().max() - logits.detach().min()
        return Selection(hard_top_k(logits + lead, min(keep, len(logits))).tolist(), logits, logits + lead)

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

    def _placed(self, example: Example) -> Example:
        pictures, sound, close_up = example.pictures, example.sound, example.close_up
        return example._replace(
            pictures=pictures and pictures._replace(embeddings=pictures.embeddings.to(self.device)),
            sound=sound and Sound(sound.start, sound.states.to(self.device)),
            close_up=close_up and CloseUp(*(own.to(self.device) for own in close_up)),
        )

    def _named_frames(self, example: Example, pictures: Pictures) -> list[int]:
        """Up to half of the frames go to the moments that the question names, whatever the sampler has learned."""
        moments = example.moments
        if not (self._knows_time and moments and pictures.times) or pictures.is_composite:
            return []
        room = max(1, self.sizes.sampler.keep // 2)
        each = max(1, room // len(moments))
        return [at for moment in moments[:room] for at in evenly_spaced(frames_during(pictures.times, moment), each)]

    def _patches(self, pictures: Pictures, selection: Selection) -> Tensor:
        """[kept, patches, patch width]. While the sampler is trained, its choice is made under noise."""
        if self.sampler.training and selection.scores is not None:
            sizes = self.sizes.sampler
            weights = perturbed_top_k(selection.scores, len(selection.frames), sizes.noise_samples, sizes.sigma)
            candidates = pictures.patches(range(len(selection.scores))).to(self.device).float()
            return self.temporal(torch.einsum("kn,npw->kpw", weights, candidates))
        patches = pictures.patches(selection.frames).to(self.device).float()
        return self.temporal(patches) if pictures.is_video else patches

    def _target_loss(self, logits: Tensor | None, targets: Sequence[int]) -> Tensor:
        if logits is None or not targets:
            return torch.zeros((), device=self.device)
        shares = (logits / _TARGET_TEMPERATURE).log_softmax(0)[list(targets)]
        return -(shares.mean() + torch.tensor(len(targets)).log())
