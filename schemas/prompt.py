"""How a question is put to any model: in training, in evaluating, in asking and in the exports."""

import string
from collections.abc import Callable, Sequence

from gift.runtime.lines import group_into_lines
from gift.runtime.text import join_words, seconds
from gift.schemas.types import Timed, Word

_MOST_WORDS_A_LINE = 24


class Line(Timed, frozen=True):
    """A subtitle, as it stands in a prompt."""

    text: str


def prompt_text(
    question: str, options: Sequence[str] = (), subtitles: Sequence[Line] = (), clip_start: float = 0.0
) -> str:
    """`clip_start` is for media that carry no times: a record's count from the start of the source."""
    lines = [f"The clip starts at {seconds(clip_start)}."] if clip_start else []
    if subtitles:
        lines += ["Subtitles:", *(line.text for line in subtitles)]
    lines.append(question)
    lines += [f"{letter_of(at)}. {option}" for at, option in enumerate(options)]
    return "\n".join(lines)


def letter_of(option: int) -> str:
    return string.ascii_uppercase[option] if option < len(string.ascii_uppercase) else str(option + 1)


def subtitle_lines(words: Sequence[Word], *, is_timed: bool = True) -> list[Line]:
    """Speakers are numbered. A description would tell a reader of the subtitles what only the picture shows."""
    has_people = any(word.person for word in words)

    def speaker_of(word: Word) -> str | None:
        return word.person if has_people else word.speaker

    def is_full(line: Sequence[Word], word: Word) -> bool:
        speakers = set(map(speaker_of, [*line, word])) - {None}
        return len(line) >= _MOST_WORDS_A_LINE or len(speakers) > 1

    numbers: dict[str, int] = {}
    lines = []
    for line in group_into_lines(words, is_full=is_full):
        text = join_words(word.text for word in line)
        if speaker := next(filter(None, map(speaker_of, line)), None):
            text = f"Speaker {numbers.setdefault(speaker, len(numbers) + 1)}: {text}"
        if is_timed:
            text = f"[{seconds(line[0].start)}] {text}"
        lines.append(Line(line[0].start, line[-1].end, text))
    return lines


def nearest_lines(
    lines: Sequence[Line], moments: Sequence[Timed], room: int, length_of: Callable[[str], int]
) -> list[Line]:
    """As many as fit, in time order. The farthest from `moments` are cut first, and the nearest never is."""
    kept: list[Line] = []
    for line in sorted(lines, key=lambda line: -max(map(line.overlap, moments), default=0.0)):
        room -= length_of(line.text)
        if room >= 0 or not kept:
            kept.append(line)
    return sorted(kept, key=lambda line: line.start)
