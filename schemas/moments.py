"""The moments that a question asks about, by its own words, so that they are the same in training and in use."""

import re
from collections.abc import Iterator, Sequence

from gift.runtime.text import plain_words
from gift.schemas.types import Span, Word

_NUMBER, _UNIT = r"(\d+(?:\.\d+)?)", r" ?(?:s|secs?|seconds?)\b"
_STRETCH = re.compile(rf"\b{_NUMBER}(?:{_UNIT})? ?(?:-|–|to|and|until) ?{_NUMBER}{_UNIT}")
_INSTANT = re.compile(rf"\b{_NUMBER}{_UNIT}")
_QUOTE = re.compile(r"“([^”]+)”|\"([^\"]+)\"")


def moments_in(question: str, words: Sequence[Word]) -> list[Span]:
    """Stated stretches, then quoted lines, then instants, which often only pick out a person."""
    unquoted = _QUOTE.sub(" ", question)
    stretches = [Span(*sorted(map(float, pair))) for pair in _STRETCH.findall(unquoted)]
    quoted = [span for marks in _QUOTE.findall(question) for span in _said("".join(marks), words)]
    instants = [Span(float(time), float(time)) for time in _INSTANT.findall(_STRETCH.sub(" ", unquoted))]
    return stretches + quoted + instants


def _said(quote: str, words: Sequence[Word]) -> Iterator[Span]:
    wanted = plain_words(quote)
    spoken = [(plain, word) for word in words for plain in plain_words(word.text)]
    texts = [plain for plain, _ in spoken]
    for at in range(len(texts)):
        if wanted and texts[at : at + len(wanted)] == wanted:
            yield Span(spoken[at][1].start, spoken[at + len(wanted) - 1][1].end)
