"""Rows from CSV, TSV, JSON, JSONL or Parquet, whatever their separators, letter case and title lines."""

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from gift.runtime.errors import InputError
from gift.transforms.ingest.text.encoding import MAX_TABLE_BYTES, decode_text, read_bytes

TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".parquet")
_HEADER_SEARCH_LINES = 30


class Row:
    """One row. A row that could not be parsed raises its problem when a cell is read."""

    def __init__(self, place: str, cells: Mapping[str, Any], problem: str | None = None) -> None:
        self.place, self._problem = place, problem
        self._cells = {column_key(name): value for name, value in cells.items()}

    def value(self, column: str) -> Any:
        if self._problem:
            raise InputError(self._problem)
        return self._cells.get(column_key(column))

    def optional(self, column: str) -> str | None:
        value = self.value(column)
        if isinstance(value, list | dict):
            raise InputError(f"`{column}` should be one value, not a list or an object")
        return None if value is None else " ".join(str(value).encode(errors="replace").decode().split()) or None

    def text(self, column: str) -> str:
        if (text := self.optional(column)) is None:
            raise InputError(f"`{column}` is empty")
        return text

    def name(self, column: str) -> str:
        """A file's name, whose inner spaces matter."""
        self.text(column)
        return str(self.value(column)).strip()

    def whole(self, column: str) -> int:
        if not re.fullmatch(r"-?\d{1,18}([.,]0*)?", text := self.text(column)):
            raise InputError(f"`{column}` should be a whole number, not {text!r}")
        return int(re.split("[.,]", text)[0])

    def has(self, column: str) -> bool:
        return column_key(column) in self._cells


def column_key(name: str) -> str:
    return re.sub(r"[\s_\-\"#]+", "", name).casefold()


def read_rows(uri: str, required: Sequence[str]) -> Iterator[Row]:
    """`required` names columns; `a|b` is met by either."""
    return parse_rows(read_bytes(uri, MAX_TABLE_BYTES), required)


def parse_rows(data: bytes, required: Sequence[str]) -> Iterator[Row]:
    if data.startswith(b"PAR1"):
        yield from _parquet_rows(data, required)
    elif not (text := decode_text(data)).strip():
        raise InputError("it is empty")
    elif re.match(r"(\s*(#|//).*\n)*\s*(\{|\[\s*[{\]])", text):
        yield from _json_rows(text, required)
    else:
        yield from _delimited_rows(text, required)


def parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not valid JSON: {error}") from error


def _missing(columns: Sequence[str], required: Sequence[str]) -> list[str]:
    keys = {column_key(column) for column in columns}
    return [names for names in required if keys.isdisjoint(column_key(name) for name in names.split("|"))]


def _require(columns: Sequence[str], required: Sequence[str]) -> None:
    if missing := _missing(columns, required):
        found = ", ".join(column.strip()[:30] for column in columns[:12])
        raise InputError(f"it has no column `{missing[0].replace('|', '` or `')}` (found: {found})")


def _parquet_rows(data: bytes, required: Sequence[str]) -> Iterator[Row]:
    import pyarrow
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(io.BytesIO(data))
        _require(file.schema_arrow.names, required)
        rows = (row for batch in file.iter_batches() for row in batch.to_pylist())
        yield from (Row(f"row {number}", row) for number, row in enumerate(rows, 1))
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"it is not a whole Parquet file: {error}") from error


def _json_rows(text: str, required: Sequence[str]) -> Iterator[Row]:
    items = enumerate(parse_json(text), 1) if text.lstrip().startswith("[") else _json_lines(text)
    unit, checked = "item" if text.lstrip().startswith("[") else "line", False
    for number, item in items:
        if isinstance(item, dict):
            if not checked:
                _require(list(item), required)
            checked = True
            yield Row(f"{unit} {number}", item)
        else:
            yield Row(f"{unit} {number}", {}, str(item) if isinstance(item, InputError) else "it is not a JSON object")


def _json_lines(text: str) -> Iterator[tuple[int, Any]]:
    """Objects one after another, a line each or indented over several."""
    decoder, filler = json.JSONDecoder(), re.compile(r"(?:[\s,]|(?:#|//).*)*")
    at, line = 0, 1
    while (start := filler.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", at, start)
        try:
            item, at = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            item = InputError(f"it is not valid JSON: {getattr(error, 'msg', 'too large')}")
            at = end if (end := text.find("\n", start)) >= 0 else len(text)
        yield line, item
        line += text.count("\n", start, at)


def _delimited_rows(text: str, required: Sequence[str]) -> Iterator[Row]:
    lines = text.split("\n", _HEADER_SEARCH_LINES)
    candidates = [
        (at, separator, next(csv.reader([line[:20_000]], delimiter=separator, skipinitialspace=True), []))
        for at, line in enumerate(lines[:_HEADER_SEARCH_LINES])
        for separator in ",;\t|"
    ]
    at, separator, header = min(candidates, key=lambda c: (len(_missing(c[2], required)), not any(c[2]), c[0]))
    _require(header, required)
    keys = [column_key(name) for name in header if name.strip()]
    if repeated := [key for key in keys if keys.count(key) > 1]:
        raise InputError(f"its header has the column `{repeated[0]}` twice")
    body = io.StringIO("\n".join(lines[at + 1 :]))
    reader, line = csv.reader(body, delimiter=separator, skipinitialspace=True, strict=False), at + 2
    try:
        for cells in reader:
            place, line = f"line {line}", at + 2 + reader.line_num
            if not any(cell.strip() for cell in cells) or cells == header:
                continue
            problem = None
            if any(cell.strip() for cell in cells[len(header) :]):
                problem = f"it has {len(cells)} cells for {len(header)} columns; quote cells that hold {separator!r}"
            elif len(cells) < len(header) and "\n" in cells[-1] or cells[-1].endswith("\n"):
                problem = "a quote opens here and is never closed"
            yield Row(place, dict(zip(header, cells, strict=False)), problem)
    except csv.Error as error:
        raise InputError(f"line {line}: {error}; is a quote left open?") from error
