"""Lays a question out in the backbone's chat format: frames, then sound, frame times, subtitles and the instruction."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from gift.model.backbone import Backbone
from gift.model.example import Example
from gift.model.settings import ModelSizes
from gift.runtime.lines import group_into_lines
from gift.runtime.text import join_words, seconds
from gift.schemas.types import Word

_MOST_WORDS_A_LINE = 24


class ProjectedFrames(NamedTuple):
    """The chosen frames, in the language model's width."""

    indices: list[int]
    patches: Tensor  # [frames, tokens, width]
    summaries: Tensor  # [frames, width], each added onto all of its frame's tokens.


def lay_out(
    backbone: Backbone, sizes: ModelSizes, example: Example, frames: ProjectedFrames | None, audio: Tensor | None
) -> Tensor:
    """[tokens, width]. `audio` is projected already."""
    template = backbone.template
    parts = [backbone.embed(backbone.template_tokens(template.opening))]
    if frames is not None:
        parts += _frame_parts(backbone, frames)
    if audio is not None:
        parts += _audio_parts(backbone, audio)
    text = _text(backbone, sizes, example, frames.indices if frames else [])
    parts.append(backbone.embed(backbone.text_tokens(text) + backbone.template_tokens(template.closing)))
    return torch.cat([part.to(parts[0].dtype) for part in parts])


def _frame_parts(backbone: Backbone, frames: ProjectedFrames) -> list[Tensor]:
    before = backbone.embed(backbone.template_tokens(backbone.template.before_frame))
    after = backbone.embed(backbone.template_tokens(backbone.template.after_frame))
    parts = []
    for patches, summary in zip(frames.patches, frames.summaries, strict=True):
        parts += [before + summary, patches + summary, after + summary]
    return [*parts, backbone.embed(backbone.template_tokens(backbone.template.gap))]


def _audio_parts(backbone: Backbone, audio: Tensor) -> list[Tensor]:
    """Sound is added onto plain tokens, so that at step 0 it changes nothing."""
    blank = backbone.text_tokens(" _")[-1]
    return [backbone.embed(backbone.text_tokens("Audio:")), backbone.embed([blank] * len(audio)) + audio]


def _text(backbone: Backbone, sizes: ModelSizes, example: Example, frames: Sequence[int]) -> str:
    times = [example.pictures.times[at] for at in frames] if example.pictures and example.pictures.times else []
    text = "" if example.pictures else " "
    if example.audio is not None:
        text += "\n"
    if times and sizes.timestamps:
        text += f"Frames at {', '.join(f'{time:.1f}' for time in times)} s.\n"
    return text + _subtitles(backbone, sizes, example.words, times or [0.0]) + example.instruction


def _subtitles(backbone: Backbone, sizes: ModelSizes, words: Sequence[Word], times: Sequence[float]) -> str:
    """Timed lines; where they are too many, those nearest `times`."""

    def distance(line: list[Word]) -> float:
        return min(max(line[0].start - time, time - line[-1].end) for time in times)

    lines = group_into_lines(words, is_full=lambda line, _: len(line) >= _MOST_WORDS_A_LINE)
    room = sizes.subtitle_tokens
    kept: list[tuple[float, str]] = []
    for line in sorted(lines, key=distance):
        text = join_words(word.text for word in line)
        if sizes.timestamps:
            text = f"[{seconds(line[0].start)}] {text}"
        room -= len(backbone.text_tokens(text))
        if room >= 0 or not kept:
            kept.append((line[0].start, text))
    return f"Subtitles: {' '.join(text for _, text in sorted(kept))}\n" if kept else ""
