"""The work store: results kept under keys that cover everything they depend on."""

from dataclasses import dataclass
from typing import TypeVar

import msgspec

from gift.runtime import storage
from gift.runtime.errors import SetupError

T = TypeVar("T")


@dataclass(frozen=True)
class Store:
    root: str

    def uri(self, *parts: str) -> str:
        return storage.join(self.root, *parts)

    def has(self, name: str) -> bool:
        return storage.exists(self.uri(name))

    def put(self, name: str, value: object) -> None:
        storage.write(self.uri(name), msgspec.msgpack.encode(value))

    def find(self, name: str, kind: type[T]) -> T | None:
        try:
            return msgspec.msgpack.decode(storage.read(self.uri(name)), type=kind)
        except FileNotFoundError:
            return None
        except msgspec.DecodeError:  # A power cut can leave a file empty.
            storage.delete([self.uri(name)])
            return None

    def get(self, name: str, kind: type[T]) -> T:
        value = self.find(name, kind)
        if value is None:
            raise SetupError(f"The cached result {self.uri(name)} was damaged or removed. Run again to rebuild it.")
        return value


def source_folder(source_id: str) -> str:
    """All that is cached of one source lies together, so that forgetting it is one deletion."""
    return f"sources/{source_id[:2]}/{source_id}"
