"""The base of gift's closed vocabularies."""

from enum import StrEnum


class Name(StrEnum):
    """A member is its stored text wherever it goes: in a hash, a key, a file or a message."""

    def __repr__(self) -> str:
        return repr(self.value)
