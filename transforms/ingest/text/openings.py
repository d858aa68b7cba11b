"""The places in a cue where another speaker could begin."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gift.transforms.ingest.text.sentences import SENTENCE_END

_DASHES = "-‐‑–—―－"
_OPENING = re.compile(
    rf"""
    (?: (?P<line>^)
      | {SENTENCE_END} (?: (?=[ \0]) | (?<=[。！？]) )
      | (?=[ ](?:>>|≫))
      | (?P<inside> (?<=[a-z,]) (?=[ ][A-Z]{{2}}[A-Z0-9 ]{{0,30}}:) )
    )
    (?P<gap>[ ]*)
    (?: [ \0]* (?P<sign> >{{2,3}} | ≫ | ＞＞ | [{_DASHES}]{{1,2}} ) [ ]* )?
    """,
    re.MULTILINE | re.VERBOSE,
)
_DASHED_WORD = re.compile(rf"^[ \0]*[{_DASHES}][^\d ]", re.MULTILINE)
_DASHED_CUE = re.compile(rf"[\s\0]*[{_DASHES}]")
_NUMBER = re.compile(r"[.,]?\d")


class Opening(NamedTuple):
    """`sign` is a dash, `>>` or empty, and lies between `start` and `end`. `is_inside` is within a sentence."""

    start: int
    end: int
    sign: str
    opens_line: bool
    is_inside: bool

    @property
    def has_dash(self) -> bool:
        return bool(self.sign) and self.sign[0] in _DASHES


def find_openings(text: str) -> Iterator[Opening]:
    """`text` has its sounds blanked."""
    for match in _OPENING.finditer(text):
        start, opens_line = match.end("gap"), match["line"] is not None
        opening = Opening(start, match.end(), match["sign"] or "", opens_line, match["inside"] is not None)
        if opening.has_dash and _is_spoken_dash(opening, text):
            opening = opening._replace(end=start, sign="")
        yield opening


def _is_spoken_dash(opening: Opening, text: str) -> bool:
    if text[opening.end - 1] != " " and _NUMBER.match(text, opening.end):
        return not _DASHED_WORD.search(text)  # A minus sign, unless the cue's other dashes touch their words too.
    if opening.opens_line or _DASHED_CUE.match(text):
        return False
    return opening.sign != "-" or text[opening.end : opening.end + 1].islower()
