"""The work store. An entry is one header line, with its payload's size and checksum, and then MessagePack."""

import hashlib
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import TypeVar

import msgspec
from msgspec import Struct

from gift.runtime import storage
from gift.runtime.errors import BugError, DamagedEntry

T = TypeVar("T")
_MAGIC = b"GIFT2 "
_LONGEST_HEADER = 1024


class Entry(Struct, frozen=True, array_like=True):
    """Stands for a stored result. `engine` says what computed it, where a model or ffmpeg did."""

    name: str
    checksum: str
    size: int
    engine: str = ""


class _Header(Struct):
    checksum: str
    size: int
    engine: str


@dataclass(frozen=True)
class Store:
    root: str

    def uri(self, *parts: str) -> str:
        return storage.join(self.root, *parts)

    def put(self, name: str, value: object, engine: str = "") -> Entry:
        payload = msgspec.msgpack.encode(value)
        header = _Header(_checksum(payload), len(payload), engine)
        storage.write(self.uri(name), b"".join([_MAGIC, msgspec.json.encode(header), b"\n", payload]))
        return Entry(name, header.checksum, header.size, engine)

    def entry(self, name: str) -> Entry | None:
        """From the header alone. A file that a power cut left empty or short counts as absent."""
        try:
            start, size = storage.read_start(self.uri(name), _LONGEST_HEADER)
        except FileNotFoundError:
            return None
        header, offset = _split(start)
        if header is None or size != offset + header.size:
            return None
        return Entry(name, header.checksum, header.size, header.engine)

    def find(self, name: str, kind: type[T]) -> T | None:
        """None where it is absent, damaged, or of an earlier release's type."""
        payload = self._payload(name, or_format_1=True)
        try:
            return None if payload is None else msgspec.msgpack.decode(payload, type=kind)
        except msgspec.DecodeError:
            return None

    def get(self, name: str, kind: type[T]) -> T:
        """For a result that an earlier stage of this run wrote or found."""
        if (payload := self._payload(name)) is None:
            raise DamagedEntry(f"The cached result {self.uri(name)} was damaged or removed while it was in use.")
        try:
            return msgspec.msgpack.decode(payload, type=kind)
        except msgspec.DecodeError as error:
            raise BugError(f"{self.uri(name)} does not hold what its stage promises: {error}.") from error

    def delete_named(self, folder: str, pattern: str, keep: Collection[str] = ()) -> None:
        """Only the files whose path within the folder is of gift's making: a user's own may lie among them."""
        names = (file.path.removeprefix(f"{self.uri(folder)}/") for file in storage.walk(self.uri(folder)))
        storage.delete([self.uri(folder, name) for name in names if re.fullmatch(pattern, name) and name not in keep])

    def drop_damaged(self) -> None:
        """Reads every result, and deletes those whose header is whole and whose payload is not."""
        for file in storage.walk(self.uri("sources")):
            name = file.path.removeprefix(f"{self.root}/")
            if self.entry(name) and self._payload(name) is None:
                storage.delete([file.path])

    def _payload(self, name: str, *, or_format_1: bool = False) -> memoryview | None:
        try:
            data = storage.read(self.uri(name))
        except FileNotFoundError:
            return None
        if or_format_1 and not data.startswith(_MAGIC):  # It had no header, and its endpoint replies were paid for.
            return memoryview(data)
        header, offset = _split(data[:_LONGEST_HEADER])
        payload = memoryview(data)[offset:]
        return payload if header and _checksum(payload) == header.checksum else None


def is_entry(start: bytes) -> bool:
    """From a file's first bytes, however few a power cut left."""
    return _MAGIC.startswith(start[: len(_MAGIC)])


def source_folder(source_id: str) -> str:
    """All that is cached of one source lies together, so that forgetting it is one deletion."""
    return f"sources/{source_id[:2]}/{source_id}"


def _checksum(payload: bytes | memoryview) -> str:
    return hashlib.sha256(payload).hexdigest()[:20]


def _split(start: bytes) -> tuple[_Header | None, int]:
    """The header, and where the payload begins."""
    line = start.partition(b"\n")[0]
    try:
        return msgspec.json.decode(line.removeprefix(_MAGIC), type=_Header), len(line) + 1
    except (msgspec.DecodeError, UnicodeError):
        return None, 0
