"""The prompt that runs of format 1 were trained on. It never changes, so that they answer as they did."""

from collections.abc import Sequence

import torch
from torch import Tensor

from gift.model.example import Example
from gift.model.layout import Layout, ProjectedFrames
from gift.runtime.lines import group_into_lines
from gift.runtime.text import join_words, seconds
from gift.schemas.prompt import Line, nearest_lines
from gift.schemas.types import Record, Span

_MOST_WORDS_A_LINE = 24


class Format1Layout(Layout):
    def reply(self, record: Record) -> str:
        return record.response

    def choice(self, option: str) -> str:
        return option

    def choice_score(self, log_probabilities: Tensor) -> Tensor:
        return log_probabilities.mean()

    def response_tokens(self, text: str) -> list[int]:
        return super().response_tokens(text)[: self._sizes.response_tokens]

    def subtitles(self, example: Example, frames: Sequence[int]) -> list[Line]:
        lines = []
        for words in group_into_lines(example.words, is_full=lambda line, _: len(line) >= _MOST_WORDS_A_LINE):
            mark = f"[{seconds(words[0].start)}] " if self._sizes.timestamps else ""
            lines.append(Line(words[0].start, words[-1].end, mark + join_words(word.text for word in words)))
        moments = [Span(time, time) for time in _times(example, frames) or [0.0]]
        room = self._sizes.subtitle_tokens
        return nearest_lines(lines, moments, room, lambda text: len(self._backbone.text_tokens(text)))

    def embed(self, example: Example, frames: ProjectedFrames | None) -> Tensor:
        template = self._backbone.template
        parts = [self._marks(template.opening)]
        if frames:
            parts += self._frame_parts(frames, None)
        if example.sound:
            parts += [self._text("Audio:"), self._sound_tokens(example.sound, self._sizes.audio_tokens)]
        parts += [self._text(self._words(example, frames.indices if frames else [])), self._marks(template.closing)]
        return torch.cat([part.to(parts[0].dtype) for part in parts])

    def _words(self, example: Example, frames: Sequence[int]) -> str:
        text = "" if example.pictures else " "
        if example.sound:
            text += "\n"
        if (times := _times(example, frames)) and self._sizes.timestamps:
            text += f"Frames at {', '.join(f'{time:.1f}' for time in times)} s.\n"
        if lines := self.subtitles(example, frames):
            text += f"Subtitles: {' '.join(line.text for line in lines)}\n"
        return text + example.instruction + (f"\nOptions: {' | '.join(example.options)}" if example.options else "")


def _times(example: Example, frames: Sequence[int]) -> list[float]:
    pictures = example.pictures
    return [pictures.times[at] for at in frames] if pictures and pictures.times and not pictures.is_composite else []
