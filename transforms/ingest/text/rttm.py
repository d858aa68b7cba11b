"""Who speaks when, from NIST's RTTM. No message quotes a line, as it may hold a person's name."""

import math
import re
from collections import defaultdict
from typing import NamedTuple

from gift.runtime.errors import InputError
from gift.transforms.elements import GivenTurn
from gift.transforms.ingest.text.anonymous import AnonymousIds

RTTM_SUFFIX = ".rttm"
_LAYOUT = "SPEAKER file 1 start duration <NA> <NA> speaker <NA> <NA>"
_OTHER_TYPES = re.compile(
    r"SEGMENT|NOSCORE|NO_RT_METADATA|(NON-)?LEX(EME)?|NON-SPEECH|FILLER|EDIT|IP|SU|CB|A/P|SPKR-INFO"
)
_COMMENT = re.compile(r"(?:^|\s);;.*|^\s*[;#%].*")
_BLANK = re.compile(r"<NA>|N/?A", re.IGNORECASE)
_CONFIDENCE = re.compile(r"\d*[.,]\d+")
_FIELDS_TO_DURATION = 5
_EARLIEST_START = -0.5  # Seconds. A diariser's first window may begin just before the sound.


class Recording(NamedTuple):
    """`line` is the first that names it."""

    file_id: str
    line: int
    turns: list[GivenTurn]


def parse_rttm(text: str) -> list[Recording]:
    first_lines: dict[str, int] = {}
    turns = defaultdict(set)
    for number, line in enumerate(text.split("\n"), 1):
        fields = _COMMENT.sub("", line).split()
        if not fields or _OTHER_TYPES.fullmatch(fields[0].upper()):
            continue
        try:
            file_id, turn = _speaker_record(fields)
        except InputError as error:
            raise InputError(f"line {number}: {error}; write `{_LAYOUT}`") from error
        if turn.seconds > 0:
            first_lines.setdefault(file_id, number)
            turns[file_id].add(turn)
    if not turns:
        raise InputError("it has no SPEAKER line with a duration")
    return [Recording(file_id, line, _anonymous(turns[file_id])) for file_id, line in first_lines.items()]


def _speaker_record(fields: list[str]) -> tuple[str, GivenTurn]:
    """Files' and people's names may hold spaces, so the fields are counted from the first <NA>."""
    if fields[0].upper() != "SPEAKER":
        raise InputError("it does not begin with a record type")
    blanks = (
        at for at in range(_FIELDS_TO_DURATION, len(fields) - 1) if all(map(_BLANK.fullmatch, fields[at : at + 2]))
    )
    first_blank = next(blanks, _FIELDS_TO_DURATION)
    name = fields[first_blank + 2 :]
    while name and (_BLANK.fullmatch(name[-1]) or (len(name) > 1 and _CONFIDENCE.fullmatch(name[-1]))):
        name.pop()
    if not name:
        raise InputError("it names no speaker in its eighth field")
    _, *file_id, _, start_text, duration_text = fields[:first_blank]
    start = _seconds(start_text, "start", _EARLIEST_START)
    end = start + _seconds(duration_text, "duration", 0)
    return " ".join(file_id), GivenTurn(round(max(0.0, start), 3), round(max(0.0, end), 3), " ".join(name))


def _seconds(text: str, field: str, least: float) -> float:
    try:
        seconds = float(text.replace(",", "."))
    except ValueError:
        seconds = math.nan
    if not math.isfinite(seconds):
        raise InputError(f"its {field} is not a number of seconds")
    if seconds < least:
        raise InputError(f"its {field} is negative")
    return seconds


def _anonymous(turns: set[GivenTurn]) -> list[GivenTurn]:
    """Each recording is numbered by itself, so that nobody is matched between two."""
    ids = AnonymousIds()
    in_order = sorted(turns, key=lambda turn: (turn.start, turn.end, turn.speaker))
    return [GivenTurn(turn.start, turn.end, ids.of(turn.speaker)) for turn in in_order]
