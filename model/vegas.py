"""VEGAS: sampler, temporal attention, projector and an LLM with LoRA, joined."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import torch
from peft import LoraConfig, inject_adapter_in_model
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from gift.model.backbone import Backbone
from gift.model.encoders import text_widths
from gift.model.example import Example
from gift.model.loading import load
from gift.model.projector import Projector
from gift.model.sampler import Sampler, uniform_frames
from gift.model.settings import ModelSizes
from gift.model.temporal import TemporalAttention
from gift.model.topk import hard_top_k, perturbed_top_k
from gift.runtime.text import join_words

_TRAINED = {"sampler": ("sampler.", "temporal."), "traits": ("projector.",), "joint": ("projector.", ".lora_")}
_LORA_TARGETS = ["q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj"]
_TARGET_TEMPERATURE = 0.25


class Prompt(NamedTuple):
    embeddings: Tensor  # [tokens, width]
    logits: Tensor | None  # The sampler's, one a frame.
    frames: list[int]


class Vegas(nn.Module):
    def __init__(self, sizes: ModelSizes, dtype: torch.dtype = torch.float32) -> None:
        """`dtype` is that of the frozen weights; trained ones are always float32."""
        super().__init__()
        self.sizes, self.backbone = sizes, Backbone(sizes.backbone, sizes.image_size, dtype)
        backbone = self.backbone
        lora = LoraConfig(r=sizes.lora_rank, lora_alpha=2 * sizes.lora_rank, target_modules=_LORA_TARGETS)
        self.llm, self.head = inject_adapter_in_model(lora, backbone.llm), backbone.head
        frame_width, hint_width = text_widths(sizes.sampler.encoder)
        audio_width = load("AutoConfig", sizes.audio_encoder).d_model
        self.sampler = Sampler(sizes.sampler, frame_width, hint_width)
        self.temporal = TemporalAttention(sizes.sampler.keep, backbone.patch_width)
        self.projector = Projector(backbone.projector, frame_width, audio_width, backbone.width)
        for _, parameter in self.parameters_of(*_TRAINED):
            parameter.data = parameter.data.float()
        self.choosing = "learned"  # Or `perturbed`, as the sampler trains, or `uniform`.
        self.requires_grad_(False).eval()

    def place(self, device: torch.device) -> "Vegas":
        self.backbone.whole.to(device)
        return self.to(device)

    def parameters_of(self, *stages: str) -> Iterator[tuple[str, nn.Parameter]]:
        marks = [mark for stage in stages for mark in _TRAINED[stage]]
        for name, parameter in self.named_parameters():
            if any(mark in name if mark.startswith(".") else name.startswith(mark) for mark in marks):
                yield name, parameter

    def trained_state(self) -> dict[str, Tensor]:
        """All that a checkpoint has to hold."""
        return dict(self.parameters_of(*_TRAINED)) | dict(self.projector.named_buffers(prefix="projector"))

    def enter_stage(self, stage: str) -> list[nn.Parameter]:
        self.requires_grad_(False).train()
        self.sampler.train(stage == "sampler")
        self.choosing = "perturbed" if stage == "sampler" else "learned"
        return [parameter.requires_grad_() for _, parameter in self.parameters_of(stage)]

    def forward(self, batch: Sequence[Example]) -> tuple[Tensor, Tensor]:
        """([examples] mean loss on each response's tokens, [examples] the sampler's loss on its target frames)"""
        prompts = [self.prompt(example) for example in batch]
        scores = self._log_probabilities([p.embeddings for p in prompts], [self._response(e.response) for e in batch])
        aims = [
            self._target_loss(prompt.logits, example.target_frames)
            for prompt, example in zip(prompts, batch, strict=True)
        ]
        # Several processes must each give every trained parameter a gradient, whatever their records' modalities.
        anchor = 0 * sum(parameter.view(-1)[0] for parameter in self.parameters() if parameter.requires_grad)
        return torch.stack([-tokens.mean() for tokens in scores]) + anchor, torch.stack(aims)

    def prompt(self, example: Example) -> Prompt:
        template, marks, words = self.backbone.template, self.backbone.marks, self.backbone.words
        parts, logits, text = [self._embed(marks(template.opening))], None, ""
        frames: list[int] = []
        if example.pictures:
            patches, logits, frames = self._look(example)
            before, after = self._embed(marks(template.before_frame)), self._embed(marks(template.after_frame))
            glances = self.projector.frames(example.pictures.embeddings[frames].to(patches.device))
            for tokens, glance in zip(self.projector.patches(patches), glances, strict=True):
                parts += [before + glance, tokens + glance, after + glance]
            parts.append(self._embed(marks(template.gap)))
            if self.sizes.timestamps and example.pictures.times:
                text += f"Frames at {', '.join(f'{example.pictures.times[at]:.1f}' for at in frames)} s.\n"
        if example.audio is not None:  # Sound is added onto plain tokens, so that at step 0 it changes nothing.
            blanks = self._embed(words(" _")[-1:] * len(example.audio))
            parts += [
                self._embed(words("Audio:")),
                blanks + self.projector.audio(example.audio.to(blanks.device).float()),
            ]
            text = f"\n{text}"
        text += self._subtitles(example, frames) + example.instruction
        parts.append(self._embed(words(text if example.pictures else f" {text}") + marks(template.closing)))
        return Prompt(torch.cat([part.to(parts[0].dtype) for part in parts]), logits, frames)

    @torch.no_grad()
    def answer(self, example: Example) -> tuple[str, Prompt]:
        prompt, (end,), tokens = self.prompt(example), self.backbone.marks(self.backbone.template.end)[-1:], []
        step, cache = prompt.embeddings, None
        for _ in range(self.sizes.response_tokens):
            output = self.llm(inputs_embeds=step[None], cache=cache, use_cache=True)
            if (token := int(self.head(output.last_hidden_state[0, -1]).argmax())) == end:
                break
            tokens.append(token)
            step, cache = self._embed([token]), output.cache
        return self.backbone.tokenizer.decode(tokens, skip_special_tokens=True).strip(), prompt

    @torch.no_grad()
    def choose(self, example: Example, options: Sequence[str]) -> int:
        """The option that is likeliest as the start of the answer, by its tokens' mean log-probability."""
        prompt = self.prompt(example).embeddings
        cache = self.llm(inputs_embeds=prompt[None, :-1], use_cache=True).cache
        cache.batch_repeat_interleave(len(options))
        rows = [self.backbone.words(f" {option}") for option in options]
        scores = self._log_probabilities([prompt[-1:]] * len(rows), rows, cache=cache)
        return int(torch.stack([tokens.mean() for tokens in scores]).argmax())

    def _look(self, example: Example) -> tuple[Tensor, Tensor | None, list[int]]:
        pictures, sizes, device = example.pictures, self.sizes.sampler, self.head.weight.device
        assert pictures
        count = len(pictures.embeddings)
        keep, logits = min(sizes.keep, count), None
        if not pictures.is_video:
            return pictures.patches([0]).to(device).float(), None, [0]
        if self.choosing == "uniform" or example.hint is None:
            frames = uniform_frames(count, keep).tolist()
        else:
            logits = self.sampler(
                pictures.embeddings.to(device), type(example.hint)(*(x.to(device).float() for x in example.hint))
            )
            frames = hard_top_k(logits, keep).tolist()
        if self.choosing == "perturbed" and logits is not None:
            weights = perturbed_top_k(logits, keep, sizes.noise_samples, sizes.sigma)
            patches = torch.einsum("kn,npw->kpw", weights, pictures.patches(range(count)).to(device).float())
        else:
            patches = pictures.patches(frames).to(device).float()
        return self.temporal(patches), logits, frames

    def _subtitles(self, example: Example, frames: Sequence[int]) -> str:
        """Timed lines; where they are too many, those nearest the chosen frames."""
        lines: list[list[Any]] = []
        for word in example.words:
            if (
                not lines
                or word.start - lines[-1][-1].end > 0.5
                or len(lines[-1]) >= 24
                or lines[-1][-1].text[-1] in ".?!。"
            ):
                lines.append([])
            lines[-1].append(word)
        times = [example.pictures.times[at] for at in frames] if example.pictures and example.pictures.times else [0.0]
        room = self.sizes.subtitle_tokens
        kept: list[tuple[float, str]] = []
        for line in sorted(lines, key=lambda line: min(max(line[0].start - t, t - line[-1].end) for t in times)):
            text = f"[{line[0].start:.1f} s] " * self.sizes.timestamps + join_words(word.text for word in line)
            if (room := room - len(self.backbone.words(text))) >= 0 or not kept:
                kept.append((line[0].start, text))
        return f"Subtitles: {' '.join(text for _, text in sorted(kept))}\n" if kept else ""

    def _response(self, text: str) -> list[int]:
        tokens = self.backbone.words(f" {text}") + self.backbone.marks(self.backbone.template.end)
        return tokens[: self.sizes.response_tokens]

    def _embed(self, tokens: Sequence[int]) -> Tensor:
        return self.llm.get_input_embeddings()(torch.tensor(tokens, dtype=torch.long, device=self.head.weight.device))

    def _log_probabilities(self, prompts: list[Tensor], responses: list[list[int]], **options: Any) -> list[Tensor]:
        """Of each response's tokens. Padding is on the right, where causal attention never looks."""
        rows = [
            torch.cat([prompt, self._embed(tokens[:-1])]) for prompt, tokens in zip(prompts, responses, strict=True)
        ]
        hidden = self.llm(
            inputs_embeds=pad_sequence(rows, batch_first=True), use_cache=bool(options), **options
        ).last_hidden_state
        states = torch.cat([hidden[at, len(prompt) - 1 : len(rows[at])] for at, prompt in enumerate(prompts)])
        wanted = torch.tensor([token for tokens in responses for token in tokens], device=states.device)
        losses = nn.functional.cross_entropy(self.head(states).float(), wanted, reduction="none")
        return list((-losses).split([len(tokens) for tokens in responses]))

    def _target_loss(self, logits: Tensor | None, targets: Sequence[int]) -> Tensor:
        if logits is None or not targets or self.choosing != "perturbed":
            return torch.zeros((), device=self.head.weight.device)
        shares = (logits / _TARGET_TEMPERATURE).log_softmax(0)[list(targets)]
        return -(shares.mean() + torch.tensor(len(targets)).log())
