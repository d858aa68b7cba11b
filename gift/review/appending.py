"""Appends to a log, so that each line is on disk before it is confirmed."""

import fcntl
import json
import os
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO

import msgspec

from gift.runtime.errors import GiftError

_LONGEST_LINE = 1 << 20


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def size_of(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def append_lines(path: Path, lines: Sequence[object]) -> int:
    """Gives the number of bytes written."""
    try:
        with path.open("a+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            _end_last_line(file)
            written = file.write(msgspec.json.Encoder().encode_lines(lines))
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise GiftError(f"Not saved: {path}: {error.strerror}") from error
    return written


def _end_last_line(file: BinaryIO) -> None:
    """A crash may have left half a line, and an editor a whole one without its end."""
    start = file.seek(max(0, file.seek(0, os.SEEK_END) - _LONGEST_LINE))
    whole, _, tail = file.read().rpartition(b"\n")
    if not tail:
        return
    try:
        json.loads(tail)
        file.write(b"\n")
    except ValueError:
        file.truncate(start + len(whole) + bool(whole))
