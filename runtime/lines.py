"""Groups timed words into lines, for transcripts, prompts and exports alike."""

from collections.abc import Callable, Iterable, Sequence
from typing import Protocol, TypeVar

_PAUSE_SECONDS = 0.5


class TimedWord(Protocol):
    @property
    def start(self) -> float: ...

    @property
    def end(self) -> float: ...

    @property
    def text(self) -> str: ...


W = TypeVar("W", bound=TimedWord)


def _ends_with_stop(text: str) -> bool:
    """Trained models have seen lines cut by exactly this rule."""
    return text.endswith((".", "?", "!", "。"))


def group_into_lines(
    words: Iterable[W],
    *,
    ends_sentence: Callable[[str], bool] = _ends_with_stop,
    is_full: Callable[[Sequence[W], W], bool] = lambda line, word: False,
) -> list[list[W]]:
    """A line ends at a pause, at the end of a sentence, or where `is_full(line, next word)`."""

    def continues(line: list[W], word: W) -> bool:
        has_paused = word.start - line[-1].end > _PAUSE_SECONDS
        return not (has_paused or ends_sentence(line[-1].text) or is_full(line, word))

    lines: list[list[W]] = []
    for word in words:
        if lines and continues(lines[-1], word):
            lines[-1].append(word)
        else:
            lines.append([word])
    return lines
