"""What of a clip fits into a prompt, and its place in the backbone's chat format: pictures, sound, then text."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from gift.model.backbone import Backbone
from gift.model.example import Example, Sound
from gift.model.projector import Projector
from gift.model.settings import ModelSizes
from gift.model.trait_readers import TraitReaders
from gift.runtime.text import seconds
from gift.schemas.prompt import Line, nearest_lines, prompt_text, subtitle_lines
from gift.schemas.types import Record, Span

_SHORTEST_SOUND_TOKEN, _LONGEST_SOUND_TOKEN = 0.5, 2.0  # Seconds.
_SOUND_TOKENS_A_MARK = 6


class ProjectedFrames(NamedTuple):
    """The chosen frames, in the language model's width."""

    indices: list[int]
    patches: Tensor  # [frames, tokens, width]
    summaries: Tensor  # [frames, width], each added onto all of its frame's tokens.


class Layout:
    def __init__(self, backbone: Backbone, projector: Projector, readers: TraitReaders, sizes: ModelSizes) -> None:
        self._backbone, self._projector, self._readers, self._sizes = backbone, projector, readers, sizes

    def reply(self, record: Record) -> str:
        """A choice comes first. A twin teaches only that, since its open form teaches the reasons."""
        if not record.options or record.answer_index is None:
            return record.response
        choice = self.choice(record.options[record.answer_index])
        if record.twin_group:
            return choice
        return record.response if record.response.startswith(choice) else f"{choice} {record.response}"

    def choice(self, option: str) -> str:
        """It ends in a stop, so that no option is the start of another."""
        return option if option.rstrip("”").endswith((".", "?", "!", "。")) else f"{option}."

    def choice_score(self, log_probabilities: Tensor) -> Tensor:
        return log_probabilities.sum()

    def response_tokens(self, text: str) -> list[int]:
        return self._backbone.text_tokens(f" {text}") + self._backbone.template_tokens(self._backbone.template.end)

    def subtitles(self, example: Example, frames: Sequence[int]) -> list[Line]:
        lines = subtitle_lines(example.words, is_timed=self._sizes.timestamps)
        room = self._sizes.subtitle_tokens
        return nearest_lines(lines, _focus(example, frames), room, lambda text: len(self._backbone.text_tokens(text)))

    def sound_window(self, whole: Span, focus: Sequence[Span]) -> Span:
        """All of the sound, or as much around the moment asked about as its tokens can hold."""
        longest, moment = self._sizes.audio_tokens * _LONGEST_SOUND_TOKEN, next(iter(focus), whole)
        start = max(whole.start, min((moment.start + moment.end - longest) / 2, whole.end - longest))
        return Span(start, min(whole.end, start + longest))

    def embed(self, example: Example, frames: ProjectedFrames | None) -> Tensor:
        """[tokens, width]"""
        template, indices = self._backbone.template, frames.indices if frames else []
        parts = [self._marks(template.opening)]
        if frames and example.pictures:
            parts += self._frame_parts(frames, example.pictures.times if self._sizes.timestamps else None)
        if example.close_up:
            patches = self._projector.patches(example.close_up.patches[None].float())[0]
            before, after = self._marks(template.before_frame), self._marks(template.after_frame + template.gap)
            parts += [self._text("Close-up:"), before, patches, after]
        if sound := example.sound:
            parts += self._sound_parts(sound.during(self.sound_window(sound.span, _focus(example, indices))))
        text = prompt_text(example.instruction, example.options, self.subtitles(example, indices))
        parts.append(self._text(f"\n{text}" if sound else text if frames else f" {text}"))
        parts += [*self._trait_parts(example), self._marks(template.closing)]
        return torch.cat([part.to(parts[0].dtype) for part in parts])

    def _frame_parts(self, frames: ProjectedFrames, times: Sequence[float] | None) -> list[Tensor]:
        template = self._backbone.template
        before, after = self._marks(template.before_frame), self._marks(template.after_frame)
        parts = []
        for at, patches, summary in zip(frames.indices, frames.patches, frames.summaries, strict=True):
            parts += [self._text(seconds(times[at]))] if times else []
            parts += [before + summary, patches + summary, after + summary]
        return [*parts, self._marks(template.gap)]

    def _sound_parts(self, sound: Sound) -> list[Tensor]:
        count = min(self._sizes.audio_tokens, math.ceil(sound.span.seconds / _SHORTEST_SOUND_TOKEN))
        tokens, parts = self._sound_tokens(sound, count), [self._text("Audio:")]
        for at in range(0, count, _SOUND_TOKENS_A_MARK):
            if self._sizes.timestamps:
                parts.append(self._text(f" {seconds(sound.start + sound.span.seconds * at / count)}"))
            parts.append(tokens[at : at + _SOUND_TOKENS_A_MARK])
        return parts

    def _sound_tokens(self, sound: Sound, count: int) -> Tensor:
        """Sound is added onto plain tokens, so that at step 0 it changes nothing."""
        pooled = torch.nn.functional.adaptive_avg_pool1d(sound.states.T, count).T
        return self._text(" _")[-1] + self._projector.audio(pooled)

    def _trait_parts(self, example: Example) -> list[Tensor]:
        """They come last, where a small model takes them up most readily. An unfitted reader adds nothing."""
        readings = [
            ("\nThe face looks", self._readers.face, example.face),
            ("\nThe voice sounds", self._readers.voice, example.voice),
        ]
        parts = []
        for lead, reader, feature in readings:
            if feature is not None and reader.is_fitted:
                parts += [self._text(lead), reader(feature), self._text(".")]
        return parts

    def _text(self, text: str) -> Tensor:
        return self._backbone.embed(self._backbone.text_tokens(text))

    def _marks(self, marks: str) -> Tensor:
        return self._backbone.embed(self._backbone.template_tokens(marks))


def _focus(example: Example, frames: Sequence[int]) -> list[Span]:
    """What the question names; failing that, where the chosen frames are."""
    times = example.pictures.times if example.pictures else None
    return example.moments or [Span(times[at], times[at]) for at in frames if times]
