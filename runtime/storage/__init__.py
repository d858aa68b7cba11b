"""Files on the disk, in S3 and in Google Cloud Storage, behind one set of functions.

Everywhere, a write is whole or absent, and a missing file is a FileNotFoundError.
"""

import contextlib
import io
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, TypeVar

from gift.runtime.errors import SetupError
from gift.runtime.storage import disk
from gift.runtime.storage.disk import PARTIAL as PARTIAL
from gift.runtime.storage.file_info import FileInfo as FileInfo
from gift.runtime.storage.flags import configure as configure

if TYPE_CHECKING:
    from gift.runtime.storage.bucket import ObjectStore

T = TypeVar("T")
# The least that one request fetches: little where the reader jumps about, and much where it reads on.
_SEEKING_BYTES = 1 << 18
_STREAMING_BYTES = 1 << 23
_LONGEST_COPY_NAME = 60


def is_local(uri: str) -> bool:
    return "://" not in uri


def absolute(uri: str | os.PathLike[str]) -> str:
    text = os.fspath(uri).removeprefix("file://")
    return os.path.abspath(os.path.expanduser(text)) if is_local(text) else text.rstrip("/")


def join(*parts: str) -> str:
    return "/".join([parts[0].rstrip("/"), *parts[1:]])


def exists(uri: str) -> bool:
    """A bucket has no folders, so only its objects exist."""
    return os.path.exists(uri) if is_local(uri) else stat(uri) is not None


def require_reachable(uri: str) -> None:
    """Without this, a mistyped bucket would look like an empty one."""
    if not is_local(uri):
        _store(uri).require_bucket(uri)


def stat(uri: str) -> FileInfo | None:
    """None for a folder, or where there is nothing."""
    return disk.stat(uri) if is_local(uri) else _store(uri).stat(uri)


def walk(folder: str) -> Iterator[FileInfo]:
    """Every file below a folder. A bucket's come a page at a time, in the store's own order."""
    return disk.walk(folder) if is_local(folder) else _store(folder).walk(folder)


def open_file(uri: str) -> BinaryIO:
    """A seekable file, for reading."""
    return open(uri, "rb") if is_local(uri) else io.BufferedReader(_store(uri).open(uri), _SEEKING_BYTES)


def with_stream(uri: str, use: Callable[[BinaryIO], T]) -> T:
    """For a reader that goes through the whole file."""
    with open(uri, "rb") if is_local(uri) else io.BufferedReader(_store(uri).open(uri), _STREAMING_BYTES) as stream:
        return use(stream)


def read(uri: str) -> bytes:
    if not is_local(uri):
        return _store(uri).read(uri)
    with open(uri, "rb") as file:
        return file.read()


def read_start(uri: str, count: int) -> tuple[bytes, int]:
    """A file's first `count` bytes, and its size."""
    with open(uri, "rb", buffering=0) if is_local(uri) else _store(uri).open(uri) as file:
        return file.read(count), file.seek(0, os.SEEK_END)


@contextlib.contextmanager
def local_copy(uri: str) -> Iterator[Path]:
    if is_local(uri):
        yield Path(uri)
        return
    with tempfile.TemporaryDirectory(prefix="gift-") as folder:
        path = Path(folder) / uri.rpartition("/")[2][-_LONGEST_COPY_NAME:]
        with path.open("wb") as copy:
            with_stream(uri, lambda stream: shutil.copyfileobj(stream, copy, _STREAMING_BYTES))
        yield path


def write(uri: str, data: bytes) -> None:
    with _writing(uri):
        if is_local(uri):
            disk.write(uri, io.BytesIO(data))
        else:
            _store(uri).write(uri, data)


def upload(path: Path, uri: str) -> None:
    with _writing(uri):
        if is_local(uri):
            with path.open("rb") as source:
                disk.write(uri, source)
        else:
            _store(uri).upload(path, uri)


def move(source: str, target: str) -> None:
    """Within one store. A move that has already been made is not an error, so a step that was cut short can rerun."""
    try:
        if is_local(target):
            disk.move(source, target)
        else:
            _store(target).move(source, target)
    except FileNotFoundError:
        if not exists(target):
            raise


def delete(uris: list[str]) -> None:
    for uri in uris:
        if is_local(uri):
            Path(uri).unlink(missing_ok=True)
        else:
            _store(uri).delete(uri)


def delete_tree(folder: str) -> None:
    if not is_local(folder):
        delete([file.path for file in walk(folder)])
    elif os.path.isdir(folder):
        shutil.rmtree(folder)


@contextlib.contextmanager
def _writing(uri: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = error.strerror or error
        raise SetupError(f"Could not write {uri}: {cause}. Fix that and run again; finished work is kept.") from error


def _store(uri: str) -> "ObjectStore":
    """The clients are optional and slow to import, so a local run never loads them."""
    try:
        if uri.startswith("s3://"):
            from gift.runtime.storage.s3 import s3_store

            return s3_store()
        if uri.startswith("gs://"):
            from gift.runtime.storage.gcs import gcs_store

            return gcs_store()
    except ModuleNotFoundError as error:
        raise SetupError(f"Cannot open {uri}: {error}. s3:// needs gift[aws] and gs:// needs gift[gcp].") from error
    raise SetupError(f"Cannot open {uri}: gift reads local paths, s3:// and gs://.")
