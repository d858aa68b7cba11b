"""A table's row, whatever the spelling of its columns' names."""

import functools
import re
from collections.abc import Mapping, Sequence
from typing import Any

from gift.runtime.errors import InputError


class Row:
    """`a|b` names the first of those columns that is filled. A row that could not be parsed raises when it is read."""

    def __init__(self, place: str, cells: Mapping[str, Any], problem: str | None = None) -> None:
        self.place, self.problem = place, problem
        self._cells = {column_key(name): (name, value) for name, value in cells.items()}
        self._read: set[str] = set()

    def value(self, column: str) -> Any:
        if self.problem:
            raise InputError(self.problem)
        for key in map(column_key, column.split("|")):
            self._read.add(key)
            if key in self._cells and _is_filled(value := self._cells[key][1]):
                return value
        return None

    def optional(self, column: str) -> str | None:
        value = self.value(column)
        if isinstance(value, list | dict):
            raise InputError(f"`{column.partition('|')[0]}` should be one value, not a list or an object")
        return None if value is None else " ".join(str(value).encode(errors="replace").decode().split())

    def text(self, column: str) -> str:
        if (text := self.optional(column)) is None:
            raise InputError(f"`{column.partition('|')[0]}` is empty")
        return text

    def name(self, column: str) -> str:
        """A file's name, whose inner spaces matter."""
        self.text(column)
        return str(self.value(column)).strip()

    def whole(self, column: str) -> int:
        if not re.fullmatch(r"-?\d{1,18}([.,]0*)?", text := self.text(column)):
            raise InputError(f"`{column.partition('|')[0]}` should be a whole number, not {text!r}")
        return int(re.split("[.,]", text)[0])

    def has(self, column: str) -> bool:
        return column_key(column) in self._cells

    def filled_columns(self) -> dict[str, bool]:
        """Each with whether it has been read."""
        return {name: key in self._read for key, (name, value) in self._cells.items() if _is_filled(value)}


@functools.lru_cache(maxsize=1024)
def column_key(name: str) -> str:
    return re.sub(r"[\s_\-\"#()\[\]]+", "", name).casefold()


def missing_columns(columns: Sequence[str], required: Sequence[str]) -> list[str]:
    keys = {column_key(column) for column in columns}
    return [names for names in required if keys.isdisjoint(column_key(name) for name in names.split("|"))]


def require_columns(columns: Sequence[str], required: Sequence[str]) -> None:
    if missing := missing_columns(columns, required):
        found = ", ".join(column.strip()[:30] for column in columns[:12])
        raise InputError(f"it has no column `{missing[0].replace('|', '` or `')}` (found: {found})")


def _is_filled(value: Any) -> bool:
    return value is not None and (not isinstance(value, str) or bool(value.strip()))
