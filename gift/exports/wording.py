"""A record's text as a trainer gets it: timed by the exported clip, and with nothing in it that controls a model."""

import re
from typing import Literal

from msgspec.structs import replace

from gift.runtime.text import seconds
from gift.schemas.prompt import letter_of, prompt_text, subtitle_lines
from gift.schemas.types import Record, Timed, Word
from gift.transforms.wording.terms import QUOTE, TIME

ResponseStyle = Literal["steps", "answer", "reasoning"]
_ROUNDING_SECONDS = 0.06
_LENGTH_BEFORE = re.compile(r"\b(?:for|lasts?|lasting|waits?) (?:about |some |roughly |around )?$")
_LENGTH_AFTER = re.compile(r" ?(?:s|secs?|seconds?) (?:later|earlier|long)\b")
# The shapes that tokenizers give their control tokens, and trainers their media tags and template slots.
_CONTROL_SHAPES = [
    re.compile(r"(<)([|｜][^<>]*[|｜]|[^\s<>]+)(>)"),
    re.compile(r"(\[)(/?g?[A-Z_]{3,})(\])"),
    re.compile(r"(\{\{)(\w+)(\}\})"),
    re.compile(r"(◁)(\S+?)(▷)"),
]


def inert(text: str) -> str:
    """Trainers have no way to escape a control token in a row. Spaces inside it make it text."""
    for shape in _CONTROL_SHAPES:
        text = shape.sub(r"\1 \2 \3", text)
    return text


def timed_from_start(text: str, clip: Timed) -> str:
    """A record's times count from the start of its source. Quotes and lengths of time stay as they are."""
    quotes = [match.span() for match in QUOTE.finditer(text)]

    def shifted(match: re.Match[str]) -> str:
        plain, minutes, rest = match.groups()
        time = float(plain) if plain else 60 * int(minutes) + float(rest)
        is_quoted = any(opens < match.start() < closes for opens, closes in quotes)
        is_length = _LENGTH_BEFORE.search(text, 0, match.start()) or _LENGTH_AFTER.match(text, match.end())
        if is_quoted or is_length or not clip.holds(time, _ROUNDING_SECONDS):
            return match[0]
        own = max(0.0, time - clip.start)
        return f"{own:.1f}" if plain else seconds(own)

    return TIME.sub(shifted, text) if clip.start else text


class Wording:
    """`clip` is the span whose start is time 0."""

    def __init__(self, record: Record, clip: Timed) -> None:
        self._record, self._clip = record, clip

    def text(self, stored: str) -> str:
        return inert(timed_from_start(stored, self._clip))

    def prompt(self, words: list[Word], *, with_options: bool = True) -> str:
        record, start = self._record, self._clip.start
        heard = [replace(word, start=max(0.0, word.start - start), end=word.end - start) for word in words]
        options = [self.text(option) for option in record.options or ()] if with_options else []
        return inert(prompt_text(self.text(record.instruction), options, subtitle_lines(heard)))

    def reply(self, style: ResponseStyle) -> str:
        """A record with no short answer apart from its response has that response in every style."""
        record = self._record
        letter = "" if record.answer_index is None else f"{letter_of(record.answer_index)}. "
        if style == "steps" or not record.answer:
            return letter + self.text(record.response)
        answer = letter + self.text(record.answer)
        steps = " ".join(step.text for step in record.steps or ()) or record.response.removeprefix(record.answer)
        if style == "answer" or not steps.strip():
            return answer
        return f"<think>\n{self.text(steps.strip())}\n</think>\n\n{answer}"
