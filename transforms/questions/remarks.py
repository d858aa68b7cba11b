"""The pieces of a clip's lines that a question can quote: short, heard well, and said only once."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from gift.runtime.text import join_words, plain_words
from gift.schemas.types import Evidence, Word
from gift.transforms.transcribe.utterances import ends_sentence
from gift.transforms.wording.terms import contains

_MOST_WORDS, _FEWEST_WORDS_OF_A_PART = 14, 4
_FEWEST_WORDS_THAT_SAY_ENOUGH = 3
_FEWEST_CHARACTERS, _MOST_CHARACTERS = 4, 160
_HEARD_WELL = 0.3  # Whisper's probability for the least sure word.
_WORTH_OF_A_COMMA, _WORTH_OF_A_CONJUNCTION, _COST_OFF_CENTRE = 0.5, 0.25, 0.02  # In seconds of pause; the last a word.
_CLAUSE_OPENERS = {"and", "but", "so", "because", "when", "which", "if", "or", "that"}


def remarks_of(lines: Sequence[Evidence], words: Sequence[Word]) -> list[Evidence]:
    """Each keeps its line's id, with the times and the quote of its own words."""
    remarks = [remark for line in lines for remark in _parts_of(line, words)]

    def is_said_once(quote: str) -> bool:
        return sum(contains(line.quote or "", quote) for line in lines) == 1

    return [
        remark
        for remark in remarks
        if _FEWEST_CHARACTERS <= len(remark.quote or "") <= _MOST_CHARACTERS and is_said_once(remark.quote or "")
    ]


def says_enough(remark: Evidence) -> bool:
    """For a question to rest on the words alone."""
    return len(plain_words(remark.quote or "")) >= _FEWEST_WORDS_THAT_SAY_ENOUGH


def is_cut_short(remark: Evidence) -> bool:
    return (remark.quote or "").endswith("…")


def _parts_of(line: Evidence, words: Sequence[Word]) -> Iterator[Evidence]:
    own = [word for word in words if line.holds(word.start) and line.holds(word.end) and word.speaker == line.speaker]
    if plain_words(_text(own)) != plain_words(line.quote or ""):  # A corpus's line has no timed words.
        yield line
        return
    for part in _halved(own):
        if all(word.confidence is None or word.confidence >= _HEARD_WELL for word in part):
            opening = "" if part[0] is own[0] and not part[0].text.islower() else "…"
            ending = "" if ends_sentence(part[-1].text) else "…"
            quote = f"{opening}{_text(part).rstrip(',;:，')}{ending}"
            yield replace(line, start=part[0].start, end=part[-1].end, quote=quote)


def _halved(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    if len(words) <= _MOST_WORDS:
        yield words
        return

    def worth(at: int) -> float:
        pause = words[at].start - words[at - 1].end
        comma = _WORTH_OF_A_COMMA * words[at - 1].text.endswith((",", ";", ":", "，"))
        conjunction = _WORTH_OF_A_CONJUNCTION * (words[at].text.lower() in _CLAUSE_OPENERS)
        return pause + comma + conjunction - _COST_OFF_CENTRE * abs(at - len(words) / 2)

    best = max(range(_FEWEST_WORDS_OF_A_PART, len(words) - _FEWEST_WORDS_OF_A_PART + 1), key=worth)
    yield from _halved(words[:best])
    yield from _halved(words[best:])


def _text(words: Sequence[Word]) -> str:
    return join_words(word.text for word in words)
