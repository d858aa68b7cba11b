"""A question's options and its answer, in their usual spellings."""

import ast
import contextlib
import json
import re
import string
import warnings
from typing import Any

from gift.runtime.errors import InputError
from gift.transforms.ingest.text.table_rows import Row
from gift.transforms.ingest.text.times import BLANKS

_LETTERS = string.ascii_uppercase
_LISTED = "options|choices|candidates"
_ANSWER = "answer|answers|correct_answer"
_INDEX = "answer_index|answer_idx|correct_index"
_PREFIXES = ("a", "option", "choice")
_NUMBERS = [str(number) for number in range(len(_LETTERS) + 1)]
_MARKS = (_NUMBERS, _NUMBERS[1:], _LETTERS)
# a0, a1, …; option_1, option_2, …; choice_a, choice_b, …; or A, B, …
_COLUMN_SERIES = [[prefix + mark for mark in marks] for prefix in _PREFIXES for marks in _MARKS] + [list(_LETTERS)]
_LETTERED = re.compile(r"\(?([A-Za-z])[.):]\s+(.+)", re.DOTALL)
_LONE_LETTER = re.compile(r"\(?([A-Za-z])[.)]?")
_LONGEST_LIST = 50_000


def choices(row: Row, index_column: str = _INDEX) -> dict[str, Any]:
    """`answer`, and for multiple choice `options` and `answer_index`."""
    written = _written_options(row)
    while written and not written[-1]:
        written.pop()
    if not written:
        return {"answer": row.optional(_ANSWER)}
    if len(written) < 2 or not all(written):
        raise InputError("one of its options is empty" if len(written) > 1 else "it has one option; part them with |")
    options = _without_letters(written)
    index = row.whole(index_column) if row.optional(index_column) else None
    if index is None:
        index = _index_of_answer(row, written, options)
    elif index_column == _INDEX and _counts_from_1(index, row.optional(_ANSWER), options):
        raise InputError(f"its answer is option {index - 1} and its index is {index}; indices count from 0")
    if index is not None and not 0 <= index < len(options):
        raise InputError(f"the answer's index is {index}, but its options run from 0 to {len(options) - 1}")
    return {"options": options, "answer_index": index, "answer": None if index is None else options[index]}


def _counts_from_1(index: int, answer: str | None, options: list[str]) -> bool:
    return options.count(answer or "") == 1 and options[index - 1 : index] == [answer]


def _written_options(row: Row) -> list[str]:
    listed = row.value(_LISTED)
    if str(listed).strip().lower() in BLANKS:
        listed = None
    if isinstance(listed, str):
        listed = _parsed_list(listed.strip())
    if isinstance(listed, dict):
        listed = list(listed.values())
    if listed is None or listed == []:
        return [row.optional(column) or "" for column in _option_columns(row)]
    if not isinstance(listed, list | tuple) or any(isinstance(own, list | dict) for own in listed):
        raise InputError("`options` should be a list of texts")
    return ["" if own is None else str(own) for own in listed]


def _parsed_list(cell: str) -> object:
    """As JSON, as Python and NumPy print a list, or parted by a sign."""
    if len(cell) > _LONGEST_LIST:
        raise InputError(f"its options are over {_LONGEST_LIST} characters long")
    if cell[0] + cell[-1] in ("[]", "{}"):
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(cell)
        unreadable = contextlib.suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError)
        with unreadable, warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(re.sub(r"""(?<=[^,:\s\[{]['"])\s+(?=['"])""", ",", cell))
        cell = cell[1:-1]
    sign = next((sign for sign in "|\n;" if sign in cell), ",")
    return [option.strip() for option in cell.split(sign)]


def _option_columns(row: Row) -> list[str]:
    columns = next((own for own in _COLUMN_SERIES if row.has(own[0]) and row.has(own[1])), [])
    return [column for column in columns if row.has(column)]


def _without_letters(options: list[str]) -> list[str]:
    """A prompt letters them itself."""
    matches = [match for match in map(_LETTERED.fullmatch, options) if match]
    is_lettered = "".join(match[1].upper() for match in matches) == _LETTERS[: len(options)]
    return [match[2] for match in matches] if is_lettered else options


def _index_of_answer(row: Row, written: list[str], options: list[str]) -> int | None:
    """By its text, its letter, or its index where that is stored as a number."""
    if (answer := row.optional(_ANSWER)) is None:
        return None
    for texts in (written, options):
        for same in (str, str.casefold):
            if same(answer) in (plain := [same(" ".join(text.split())) for text in texts]):
                return plain.index(same(answer))
    if (letter := _LONE_LETTER.fullmatch(answer)) and letter[1].upper() in _LETTERS[: len(options)]:
        return _LETTERS.index(letter[1].upper())
    if type(row.value(_ANSWER)) is int:
        return row.whole(_ANSWER)
    advice = "; put an index, counted from 0, in `answer_index`" if answer.isdigit() else ""
    raise InputError(f"its answer is not one of its options{advice}")
