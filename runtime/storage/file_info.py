"""What every store can say about a file."""

from typing import NamedTuple


class FileInfo(NamedTuple):
    path: str
    size_in_bytes: int
    last_updated_in_seconds: float
