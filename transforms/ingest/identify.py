"""A file's identity: the hash of its content, remembered by name, size and time."""

import os
import stat
from collections.abc import Collection, Iterator
from typing import NamedTuple

from msgspec import Struct

from gift.runtime import storage
from gift.runtime.errors import InputError
from gift.runtime.hashing import checksum, digest
from gift.transforms.elements import Probe
from gift.transforms.engine import counters
from gift.transforms.engine.code_fingerprint import code_fingerprint
from gift.transforms.engine.store import Store
from gift.transforms.ingest.frame_folders import frames_in, local_media
from gift.transforms.ingest.probe import probe
from gift.transforms.ingest.unreadable import reading
from gift.transforms.settings import IngestSettings

_ID_LENGTH = 20


class Identity(Struct, frozen=True):
    source_id: str
    probe: Probe
    uri: str


class Seen(NamedTuple):
    """`entry_name` is in the work store. Format 1 did not keep the `uri`."""

    entry_name: str
    source_id: str
    uri: str | None


class _AnyIdentity(Struct):
    """What can be read of an entry in any format."""

    source_id: str
    uri: str | None = None


def content_id(uri: str) -> str:
    with reading(uri):
        if frames := frames_in(uri):
            return digest([storage.with_stream(frame.path, checksum) for frame in frames], length=_ID_LENGTH)
        return storage.with_stream(uri, checksum)[:_ID_LENGTH]


def identify(uri: str, store: Store, settings: IngestSettings, forgotten: Collection[str] = ()) -> Identity:
    """Nothing is kept of a source whose id is among `forgotten`."""
    key = digest(code_fingerprint(__name__), uri, _stamp(uri), settings.max_hours, settings.max_side)
    name = f"seen/{key[:2]}/{key}"
    if known := store.find(name, Identity):
        counters.cache_hit("ingest")
        if known.source_id in forgotten:
            storage.delete([store.uri(name)])
        return known
    with counters.working("ingest"), reading(uri), local_media(uri) as path:
        found = probe(path, settings)
        identity = Identity(content_id(uri if frames_in(uri) else str(path)), found, uri)
    if identity.source_id not in forgotten:
        store.put(name, identity)
    return identity


def seen_sources(store: Store) -> Iterator[Seen]:
    """Every file that any build has identified, whether or not it is still a source."""
    for file in storage.walk(store.uri("seen")):
        name = file.path.removeprefix(f"{store.root}/")
        if identity := store.find(name, _AnyIdentity):
            yield Seen(name, identity.source_id, identity.uri)


def _stamp(uri: str) -> tuple[int, float, int | None]:
    try:
        uri.encode()
    except UnicodeError as error:
        raise InputError("its name is not valid UTF-8; rename it") from error
    if frames := frames_in(uri):
        return sum(own.size_in_bytes for own in frames), max(own.last_updated_in_seconds for own in frames), None
    if not storage.is_local(uri):
        if file := storage.stat(uri):
            return file.size_in_bytes, file.last_updated_in_seconds, None
        raise InputError("there is no such file")
    with reading(uri):
        status = os.stat(uri)
        if stat.S_ISDIR(status.st_mode):
            os.listdir(uri)  # A walk gives a folder only where it could not enter it; this raises the cause.
    if not stat.S_ISREG(status.st_mode):
        raise InputError("it is not a regular file")
    # ctime catches a file that was replaced with its old size and modification time.
    return status.st_size, status.st_mtime, status.st_ctime_ns
