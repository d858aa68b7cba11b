"""Rows from delimited text and from spreadsheets, whose header may lie under a title."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from gift.runtime.errors import InputError
from gift.transforms.ingest.text.encoding import MAX_TABLE_BYTES
from gift.transforms.ingest.text.table_rows import Row, column_key, missing_columns, require_columns

_HEADER_SEARCH_LINES = 30
_LONGEST_HEADER = 20_000
_SEPARATORS = ",;\t|"
Sheets = dict[str, list[list[str]]]


class _Line(NamedTuple):
    place: str
    cells: list[str]
    problem: str | None = None


def delimited_rows(text: str, required: Sequence[str]) -> Iterator[Row]:
    lines = io.StringIO(text).readlines()
    candidates = [(at, separator) for at in range(min(len(lines), _HEADER_SEARCH_LINES)) for separator in _SEPARATORS]
    headers = [_loose_cells(lines[at][:_LONGEST_HEADER], separator) for at, separator in candidates]
    best = _header_among(headers, required)
    at, separator = candidates[best]
    return _rows(headers[best], _delimited_lines(lines, at + 1, separator), f"; quote cells that hold {separator!r}")


def read_sheets(data: bytes) -> Sheets:
    """Each cell as text."""
    import python_calamine

    try:
        if data.startswith(b"PK") and _unpacked_bytes(data) > MAX_TABLE_BYTES:
            raise InputError(f"unpacked, it is over the limit of {MAX_TABLE_BYTES >> 20} MB; split it")
        book = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        opened = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names}
        sheets = {name: sheet.to_python(skip_empty_area=False) for name, sheet in opened.items()}
    except (python_calamine.CalamineError, zipfile.BadZipFile, OSError) as error:
        raise InputError(f"it is not a whole spreadsheet: {error}") from error
    return {name: [list(map(_cell_text, row)) for row in rows] for name, rows in sheets.items() if rows}


def sheet_rows(sheets: Sheets, required: Sequence[str]) -> tuple[str, Iterator[Row]]:
    """Of the first sheet that has the columns, with its name."""
    if not sheets:
        raise InputError("it is empty")
    candidates = [(name, at) for name, rows in sheets.items() for at in range(min(len(rows), _HEADER_SEARCH_LINES))]
    name, at = candidates[_header_among([sheets[name][at] for name, at in candidates], required)]
    lines = (_Line(f"row {number}", cells) for number, cells in enumerate(sheets[name][at + 1 :], at + 2))
    return name, _rows(sheets[name][at], lines)


def _unpacked_bytes(data: bytes) -> int:
    return sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist())


def _cell_text(value: object) -> str:
    """A spreadsheet keeps every number as a fraction."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def _header_among(candidates: Sequence[list[str]], required: Sequence[str]) -> int:
    def unfitness(at: int) -> tuple[int, bool]:
        return len(missing_columns(candidates[at], required)), not any(candidates[at])

    best = min(range(len(candidates)), key=unfitness)
    require_columns(candidates[best], required)
    keys = [column_key(name) for name in candidates[best] if name.strip()]
    if repeated := [key for key in keys if keys.count(key) > 1]:
        raise InputError(f"its header has the column `{repeated[0]}` twice")
    return best


def _rows(header: list[str], lines: Iterable[_Line], advice: str = "") -> Iterator[Row]:
    for place, cells, problem in lines:
        if not any(cell.strip() for cell in cells) or cells == header:
            continue
        if not problem and any(cell.strip() for cell in cells[len(header) :]):
            problem = f"it has {len(cells)} cells for {len(header)} columns{advice}"
        yield Row(place, dict(zip(header, cells, strict=False)), problem)


def _delimited_lines(lines: Sequence[str], at: int, separator: str) -> Iterator[_Line]:
    """A row with broken quoting is taken as one line, so that it swallows no other."""
    while at < len(lines):
        rest = map(lines.__getitem__, range(at, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            line, taken = _Line(f"line {at + 1}", next(reader)), reader.line_num
        except csv.Error:
            cells = _loose_cells(lines[at], separator)
            is_open = any(cell.startswith('"') and cell.count('"') % 2 for cell in cells)
            line, taken = (
                _Line(f"line {at + 1}", cells, "a quote opens here and is never closed" if is_open else None),
                1,
            )
        yield line
        at += taken


def _loose_cells(line: str, separator: str) -> list[str]:
    """Quotes that do not enclose a whole cell are part of its text."""
    mark = re.escape(separator)
    cells = re.findall(rf' *(?:"((?:[^"]|"")*+)" *|([^{mark}]*)){mark}', line.rstrip("\n") + separator)
    return [plain or quoted.replace('""', '"') for quoted, plain in cells]
