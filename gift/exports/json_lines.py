"""Rows as JSON Lines."""

import contextlib
import itertools
import json
import tempfile
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path
from typing import IO, Any

Row = dict[str, Any]


def write_lines(path: Path, rows: Iterable[Row]) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(map(_line, rows))


def write_in_turns(path: Path, rows: Iterable[Row], shape_of: Callable[[Row], Hashable]) -> None:
    """The shapes take turns until each runs out, so any stretch of the file opens with every shape that it holds.

    `datasets` takes a column's type from the first rows of a file, and of each worker's share of it. A column that is
    empty there cannot hold a file name later.
    """
    with contextlib.ExitStack() as stack, path.open("w", encoding="utf-8") as file:
        queues: dict[Hashable, IO[str]] = {}
        for row in rows:
            if (shape := shape_of(row)) not in queues:
                queues[shape] = stack.enter_context(tempfile.TemporaryFile("w+", encoding="utf-8", dir=path.parent))
            queues[shape].write(_line(row))
        for queue in queues.values():
            queue.seek(0)
        file.writelines(map("".join, itertools.zip_longest(*queues.values(), fillvalue="")))


def _line(row: Row) -> str:
    return json.dumps(row, ensure_ascii=False) + "\n"
