"""A file's identity: the hash of its content, remembered by name, size and time."""

import os

from msgspec import Struct

from gift.runtime import storage
from gift.runtime.errors import InputError
from gift.runtime.hashing import checksum, digest
from gift.transforms.elements import Probe
from gift.transforms.engine import counters
from gift.transforms.engine.code_fingerprint import code_fingerprint
from gift.transforms.engine.store import Store
from gift.transforms.ingest.probe import probe
from gift.transforms.settings import IngestSettings


class Identity(Struct, frozen=True):
    source_id: str
    probe: Probe


def content_id(uri: str) -> str:
    return storage.with_stream(uri, checksum)[:20]


def identify(uri: str, store: Store, settings: IngestSettings) -> Identity:
    try:
        uri.encode()
    except UnicodeError as error:
        raise InputError("its name is not valid UTF-8; rename it") from error
    file = storage.stat(uri)
    if file is None:
        raise InputError("it is not a regular file" if storage.exists(uri) else "there is no such file")
    # ctime catches a file that was replaced with its old size and modification time.
    changed = os.stat(uri).st_ctime_ns if storage.is_local(uri) else None
    stamp = file.size_in_bytes, file.last_updated_in_seconds, changed
    key = digest(code_fingerprint(__name__), uri, stamp, settings.max_hours, settings.max_side)
    name = f"seen/{key[:2]}/{key}"
    if known := store.find(name, Identity):
        counters.cache_hit("ingest")
        return known
    with counters.working("ingest"), storage.local_copy(uri) as path:
        found = probe(path, settings)
        identity = Identity(content_id(str(path)), found)
    store.put(name, identity)
    return identity
