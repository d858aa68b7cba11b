"""A table's rows. Its suffix says how it is read."""

import io
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from gift.runtime.errors import InputError
from gift.transforms.engine.notices import Notice
from gift.transforms.ingest.text.encoding import MAX_TABLE_BYTES, read_bytes, read_text
from gift.transforms.ingest.text.grids import delimited_rows, read_sheets, sheet_rows
from gift.transforms.ingest.text.table_rows import Row, require_columns

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
SPREADSHEET_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", *_JSON_SUFFIXES, *SPREADSHEET_SUFFIXES, ".parquet")


class Table:
    """`required` names columns; `a|b` is met by either. `notices` fills as the rows are read."""

    def __init__(self, uri: str, required: Sequence[str], encoding: str | None = None) -> None:
        self.notices: list[Notice] = []
        self._uri, self._required, self._encoding = uri, required, encoding
        self._is_read: dict[str, bool] = {}

    def __iter__(self) -> Iterator[Row]:
        for row in self._rows():
            yield row
            for name, is_read in () if row.problem else row.filled_columns().items():
                self._is_read[name] = is_read or self._is_read.get(name, False)

    def unused_columns(self, known: str) -> list[Notice]:
        """Once the rows have been used. `known` lists the columns that could have been."""
        unused = ", ".join(f"`{name.strip()}`" for name, is_read in self._is_read.items() if name and not is_read)
        return [self._ignored(f"these columns are not used: {unused}. gift reads {known}")] if unused else []

    def _rows(self) -> Iterator[Row]:
        name = self._uri.lower()
        if name.endswith(".parquet"):
            return _parquet_rows(read_bytes(self._uri, MAX_TABLE_BYTES), self._required)
        if name.endswith(SPREADSHEET_SUFFIXES):
            sheets = read_sheets(read_bytes(self._uri, MAX_TABLE_BYTES))
            used, rows = sheet_rows(sheets, self._required)
            self.notices += [self._ignored(f"its sheet {other!r} is not read") for other in sheets if other != used]
            return rows
        read = read_text(self._uri, MAX_TABLE_BYTES, self._encoding)
        self.notices += read.notices(self._uri, "import")
        if not read.text.strip():
            raise InputError("it is empty")
        return (_json_rows if name.endswith(_JSON_SUFFIXES) else delimited_rows)(read.text, self._required)

    def _ignored(self, text: str) -> Notice:
        return Notice(self._uri, "import", text, "ignored")


def parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not valid JSON: {error}") from error


def _parquet_rows(data: bytes, required: Sequence[str]) -> Iterator[Row]:
    import pyarrow
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(io.BytesIO(data))
        require_columns(file.schema_arrow.names, required)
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
                require_columns(list(item), required)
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
