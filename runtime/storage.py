"""Files on any of Beam's file systems. Writes are whole or absent; object stores are retried."""

import contextlib
import errno
import io
import os
import shutil
import tempfile
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import BinaryIO, TypeVar

from apache_beam.io.filesystem import BeamIOError, CompressionTypes, FileMetadata
from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.options.value_provider import RuntimeValueProvider

from gift.runtime.errors import GiftError, SetupError
from gift.runtime.s3_clients import share_s3_clients

T = TypeVar("T")
PARTIAL = ".partial"
_OUTAGE_SECONDS = 120
_REFUSALS = ("403", "Forbidden", "AccessDenied", "NoSuchBucket", "InvalidAccessKeyId", "credentials")


def configure(beam_options: Sequence[str]) -> None:
    """Hands the launcher the storage options, such as --s3_endpoint_url, that workers get from their runner."""
    if beam_options or not (FileSystems._pipeline_options or RuntimeValueProvider.runtime_options):
        FileSystems.set_options(PipelineOptions(list(beam_options)))


def is_local(uri: str) -> bool:
    return "://" not in uri


def absolute(uri: str | os.PathLike[str]) -> str:
    text = os.fspath(uri).removeprefix("file://")
    return os.path.abspath(os.path.expanduser(text)) if is_local(text) else text.rstrip("/")


def join(*parts: str) -> str:
    return "/".join([parts[0].rstrip("/"), *parts[1:]])


def exists(uri: str) -> bool:
    return os.path.exists(uri) if is_local(uri) else _patiently(uri, lambda: FileSystems.exists(uri))


def require_reachable(uri: str) -> None:
    """Beam retries an unreachable store for hours, which suits an outage in mid-run and not a mistyped address."""
    if not is_local(uri):
        answer: Future[bool] = Future()

        def ask() -> None:
            try:
                answer.set_result(exists(join(uri, "manifest.json")))
            except GiftError as error:
                answer.set_exception(error)

        threading.Thread(target=ask, daemon=True).start()
        try:
            answer.result(_OUTAGE_SECONDS)
        except TimeoutError:
            raise SetupError(
                f"{uri} did not answer in {_OUTAGE_SECONDS} s. Check its address and credentials."
            ) from None


def stat(uri: str) -> FileMetadata | None:
    """None for a folder, or where there is nothing."""
    if not (os.path.isfile(uri) if is_local(uri) else uri.count("/") > 2 and exists(uri)):
        return None
    return _patiently(uri, lambda: FileSystems.get_filesystem(uri).metadata(uri))


def read(uri: str) -> bytes:
    return with_stream(uri, lambda stream: stream.read())


def read_start(uri: str, count: int) -> tuple[bytes, int]:
    """A file's first `count` bytes, and its size."""
    return with_stream(uri, lambda stream: (stream.read(count), stream.seek(0, os.SEEK_END)))


def with_stream(uri: str, use: Callable[[BinaryIO], T]) -> T:
    def attempt() -> T:
        with FileSystems.open(uri, compression_type=CompressionTypes.UNCOMPRESSED) as stream:
            return use(stream)

    return _patiently(uri, attempt)


def write(uri: str, data: bytes) -> None:
    if data or not uri.startswith("s3://"):
        _write(uri, lambda: io.BytesIO(data))
        return
    # Beam uploads to S3 in parts, and an empty file has none, so its client is asked directly.
    from apache_beam.io.aws.s3io import S3IO, parse_s3_path

    bucket, key = parse_s3_path(uri)
    _patiently(
        uri,
        lambda: S3IO(options=FileSystems.get_filesystem(uri)._options).client.client.put_object(Bucket=bucket, Key=key),
    )


def upload(path: Path, uri: str) -> None:
    _write(uri, lambda: path.open("rb"))


def move(source: str, target: str) -> None:
    def attempt() -> None:
        if exists(source) or not exists(target):  # An attempt whose reply was lost may have finished.
            FileSystems.rename([source], [target])

    if is_local(target):
        os.makedirs(os.path.dirname(target), exist_ok=True)
    _patiently(target, attempt)


def delete(uris: list[str]) -> None:
    for uri in uris:
        if is_local(uri):
            Path(uri).unlink(missing_ok=True)
        else:
            _patiently(uri, lambda uri=uri: FileSystems.delete([uri]) if exists(uri) else None)  # type: ignore[misc]


def delete_tree(folder: str) -> None:
    if is_local(folder):
        if os.path.isdir(folder):
            shutil.rmtree(folder)
    else:
        delete([file.path for file in walk(folder)])


def walk(folder: str) -> Iterator[FileMetadata]:
    """Every file below a folder, one page at a time."""
    if is_local(folder):
        yield from _walk_local(folder)
        return
    # `match` would read the name as a pattern and hold the whole listing, so use the listing that it is built on.
    last, listing = "", None

    def following() -> FileMetadata | None:
        nonlocal listing
        listing = listing or FileSystems.get_filesystem(folder)._list(folder.rstrip("/") + "/")
        try:
            return next((file for file in listing if file.path > last and not file.path.endswith("/")), None)
        except Exception:
            listing = None  # Listings are in name order, so a new one can skip to `last`.
            raise

    while file := _patiently(folder, following):
        last = file.path
        yield file


@contextlib.contextmanager
def local_copy(uri: str) -> Iterator[Path]:
    if is_local(uri):
        yield Path(uri)
        return
    with tempfile.TemporaryDirectory(prefix="gift-") as folder:
        path = Path(folder) / uri.rpartition("/")[2][-60:]

        def copy(stream: BinaryIO) -> None:
            with path.open("wb") as target:
                shutil.copyfileobj(stream, target, 1 << 23)

        with_stream(uri, copy)
        yield path


def _walk_local(folder: str) -> Iterator[FileMetadata]:
    visited = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        visited.add(os.path.realpath(parent))
        folders[:] = sorted(name for name in folders if os.path.realpath(os.path.join(parent, name)) not in visited)
        for name in sorted(names):
            path = os.path.join(parent, name)
            try:
                status = os.stat(path)
                yield FileMetadata(path, status.st_size, status.st_mtime)
            except OSError:  # A broken link is listed, so that whoever opens it can report it.
                yield FileMetadata(path, 0, 0.0)


def _write(uri: str, source: Callable[[], BinaryIO]) -> None:
    # An object appears only when its upload completes. A local file needs a rename for the same effect.
    target = f"{os.path.dirname(uri)}/.{uuid.uuid4().hex}{PARTIAL}" if is_local(uri) else uri

    def attempt() -> None:
        with source() as stream, FileSystems.create(target, compression_type=CompressionTypes.UNCOMPRESSED) as out:
            shutil.copyfileobj(stream, out, 1 << 23)

    try:
        if is_local(uri):
            os.makedirs(os.path.dirname(uri), exist_ok=True)
        _patiently(uri, attempt)
        if is_local(uri):
            os.replace(target, uri)
    except OSError as error:
        if is_local(uri):
            with contextlib.suppress(OSError):
                os.unlink(target)
        cause = error.strerror or error
        raise SetupError(f"Could not write {uri}: {cause}. Fix that and run again; finished work is kept.") from error


def _patiently(uri: str, action: Callable[[], T]) -> T:
    if is_local(uri):
        return action()
    configure([])  # The S3 client will not start without options, even empty ones.
    share_s3_clients()
    deadline, pause = time.monotonic() + _OUTAGE_SECONDS, 0.5
    while True:
        try:
            return action()
        except GiftError:
            raise
        except Exception as error:  # Each store's client has its own error types.
            if isinstance(error, OSError) and error.errno in (errno.ENOENT, errno.ENOSPC):
                raise
            if isinstance(error, ValueError) and "filesystem" in str(error):
                raise SetupError(f"Cannot open {uri}: s3:// needs gift[aws] and gs:// needs gift[gcp].") from error
            cause = repr(list(error.exception_details.values()) if isinstance(error, BeamIOError) else error)
            if time.monotonic() > deadline or any(refusal in cause.replace(uri, "") for refusal in _REFUSALS):
                raise SetupError(f"Could not reach {uri}: {cause[:300]}") from error
            time.sleep(pause)
            pause = min(2 * pause, 8)
