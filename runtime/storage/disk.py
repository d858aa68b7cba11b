"""Local files, with plain system calls."""

import contextlib
import os
import shutil
import uuid
from collections.abc import Iterator
from stat import S_ISREG
from typing import BinaryIO

from gift.runtime.storage.file_info import FileInfo

PARTIAL = ".partial"
_COPY_BYTES = 1 << 23


def stat(path: str) -> FileInfo | None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):  # As os.path.isfile does.
        return None
    return FileInfo(path, status.st_size, status.st_mtime) if S_ISREG(status.st_mode) else None


def walk(folder: str) -> Iterator[FileInfo]:
    visited = set()
    errors: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=errors.append, followlinks=True):
        visited.add(os.path.realpath(parent))
        folders[:] = sorted(name for name in folders if os.path.realpath(os.path.join(parent, name)) not in visited)
        for name in sorted(names):
            path = os.path.join(parent, name)
            # A broken link is listed, so that whoever opens it can report it.
            yield stat(path) or FileInfo(path, 0, 0.0)
    for error in errors:  # So is a folder that cannot be entered.
        if not isinstance(error, FileNotFoundError | NotADirectoryError):
            yield FileInfo(error.filename, 0, 0.0)


def write(path: str, source: BinaryIO) -> None:
    """The file gets its name only once it is whole."""
    folder = os.path.dirname(path) or os.curdir
    os.makedirs(folder, exist_ok=True)
    partial = f"{folder}/.{uuid.uuid4().hex}{PARTIAL}"
    try:
        with open(partial, "wb") as target:
            shutil.copyfileobj(source, target, _COPY_BYTES)
        os.replace(partial, path)
    except BaseException:
        with contextlib.suppress(OSError):
            os.unlink(partial)
        raise


def move(source: str, target: str) -> None:
    os.makedirs(os.path.dirname(target), exist_ok=True)
    os.replace(source, target)
