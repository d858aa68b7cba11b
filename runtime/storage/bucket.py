"""What S3 and Google Cloud Storage share, over fsspec: whole writes, paged listings, and retries through an outage."""

import abc
import contextlib
import errno
import io
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, ParamSpec, TypeVar

import tenacity
from fsspec import AbstractFileSystem

from gift.runtime.errors import SetupError
from gift.runtime.storage.file_info import FileInfo

P = ParamSpec("P")
T = TypeVar("T")
OUTAGE_SECONDS = 120
_FIRST_PAUSE_SECONDS = 0.5
_LONGEST_PAUSE_SECONDS = 8
_PAGE_SIZE = 1000
_LONGEST_CAUSE = 300


class Page(NamedTuple):
    files: list[FileInfo]
    next_token: str | None


class ObjectStore(abc.ABC):
    """Uses only fsspec's calls for a single file. The others read `*` and `[` in a name as a pattern."""

    def __init__(self, files: AbstractFileSystem) -> None:
        self.files = files

    @abc.abstractmethod
    def list_page(self, bucket: str, prefix: str, size: int, token: str | None) -> Page:
        """fsspec's own listings hold every name at once."""

    @abc.abstractmethod
    def modified(self, details: dict[str, Any]) -> float:
        """When an object was written, from what fsspec's `info` gives."""

    @abc.abstractmethod
    def is_transient(self, error: BaseException) -> bool:
        """Whether the same request may succeed later."""

    def require_bucket(self, uri: str) -> None:
        bucket, prefix = _bucket_and_prefix(uri)
        try:
            self.request(uri, self.list_page, bucket, prefix, 1, None)
        except FileNotFoundError as error:
            raise SetupError(f"Could not reach {uri}: there is no bucket named {bucket}.") from error

    def stat(self, uri: str) -> FileInfo | None:
        try:
            details = self.request(uri, self.files.info, uri)
        except FileNotFoundError:
            return None
        return FileInfo(uri, details["size"], self.modified(details)) if details["type"] == "file" else None

    def walk(self, folder: str) -> Iterator[FileInfo]:
        bucket, prefix = _bucket_and_prefix(folder)
        token = None
        while True:
            files, token = self.request(folder, self.list_page, bucket, prefix, _PAGE_SIZE, token)
            # Consoles make an empty object, named with a final slash, to stand for a folder.
            yield from (file for file in files if not file.path.endswith("/"))
            if not token:
                return

    def open(self, uri: str) -> io.RawIOBase:
        return _Reader(self, uri)

    def read(self, uri: str) -> bytes:
        return self.request(uri, self.files.cat_file, uri)

    # Neither write goes through a file object: closing one completes the upload, even after an error.
    def write(self, uri: str, data: bytes) -> None:
        self.request(uri, self.files.pipe_file, uri, data)

    def upload(self, path: Path, uri: str) -> None:
        self.request(uri, self.files.put_file, str(path), uri)

    def move(self, source: str, target: str) -> None:
        self.request(source, self.files.cp_file, source, target)
        self.delete(source)

    def delete(self, uri: str) -> None:
        with contextlib.suppress(FileNotFoundError):
            self.request(uri, self.files.rm_file, uri)

    def request(self, uri: str, call: Callable[P, T], *arguments: P.args, **options: P.kwargs) -> T:
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(self.is_transient),
            wait=tenacity.wait_exponential(_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS),
            stop=tenacity.stop_after_delay(OUTAGE_SECONDS),
            reraise=True,
        )
        try:
            return retrying(call, *arguments, **options)
        except FileNotFoundError as error:
            raise FileNotFoundError(errno.ENOENT, "No such object or bucket", uri) from error
        except MemoryError:
            raise
        except Exception as error:  # The clients' errors share no base.
            cause = " ".join(f"{type(error).__name__}: {error}".split())[:_LONGEST_CAUSE].rstrip(".")
            raise SetupError(f"Could not reach {uri}: {cause}. Check its address and credentials.") from error


class _Reader(io.RawIOBase):
    """Each read is a request of its own, so an outage does not send a long file back to its start."""

    def __init__(self, store: ObjectStore, uri: str) -> None:
        found = store.stat(uri)
        if found is None:
            raise FileNotFoundError(errno.ENOENT, "No such object or bucket", uri)
        self._store = store
        self._uri = uri
        self._size = found.size_in_bytes
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = offset + {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: self._size}[whence]
        if position < 0:
            raise OSError(errno.EINVAL, os.strerror(errno.EINVAL), self._uri)
        self._position = position
        return position

    def readall(self) -> bytes:
        return self._next(self._size)

    def readinto(self, buffer: Any) -> int:
        data = self._next(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def _next(self, count: int) -> bytes:
        start, end = self._position, min(self._position + count, self._size)
        if start >= end:
            return b""
        data = self._store.request(self._uri, self._store.files.cat_file, self._uri, start=start, end=end)
        self._position += len(data)
        return data


def _bucket_and_prefix(folder: str) -> tuple[str, str]:
    bucket, _, key = folder.partition("://")[2].rstrip("/").partition("/")
    return bucket, f"{key}/" if key else ""
