"""Whether a name whose folders differ from a file's means that file, since moved, or another of the same name."""

import re
from collections.abc import Iterable, Sequence

from gift.runtime import storage
from gift.transforms.ingest.media_names import MediaName, media_of, parse_name
from gift.transforms.ingest.name_index import Nearest

# These say what a folder holds, and not whose recordings or which.
_GENERIC = re.compile(r"(video|clip|recording|audio|image|file|dataset|mp4|wav)s?|data|media|footage")


class FolderClues:
    """What the source's own folders, and those that the tables name, say about it."""

    def __init__(self, root: str, uris: Iterable[str], names: Iterable[MediaName]) -> None:
        self._root = root
        one_a_folder = {uri.rpartition("/")[0]: uri for uri in uris if media_of(uri)}
        self._in_source = {folder for uri in one_a_folder.values() for folder in self._inner_folders(uri)}
        self._in_tables = {name.folders[: at + 1] for name in names for at in range(len(name.folders))}

    def means_another(self, name: MediaName, file: Nearest) -> bool:
        if file.shared == len(name.folders):
            return False
        at = -file.shared - 1  # The first folder that differs.
        named = name.folders[at]
        actual = file.path.folders[at] if file.shared < len(file.path.folders) else ""
        if _contradict(name.folders, self._inner_folders(file.uri)):
            return True
        if named in self._in_source and named not in file.path.folders:
            return True
        if (*name.folders[:at], actual) in self._in_tables:
            return True
        if _GENERIC.fullmatch(named):
            return False
        if name.stem.isdigit() and not file.shared:  # Numbering starts afresh in each folder.
            return True
        may_be_a_mount = bool(name.anchor and file.shared)  # As /disk1/study and /disk2/study are.
        return (_numbered_alike(named, actual) and not may_be_a_mount) or _lies_beside(name, file)

    def _inner_folders(self, uri: str) -> tuple[str, ...]:
        """Where the source itself lies is chance; how it is arranged within is not."""
        return parse_name(uri.removeprefix(self._root)).folders if uri.startswith(f"{self._root}/") else ()


def telling(folders: Sequence[str]) -> list[str]:
    """The folders that tell recordings apart, from the file upwards."""
    return [folder for folder in reversed(folders) if not _GENERIC.fullmatch(folder)]


def _contradict(named: Sequence[str], actual: Sequence[str]) -> bool:
    return any(one != other for one, other in zip(telling(named), telling(actual), strict=False))


def _numbered_alike(one: str, other: str) -> bool:
    """As P01 and P02 are."""
    return re.sub(r"\d+", "0", one) == re.sub(r"\d+", "0", other)


def _lies_beside(name: MediaName, file: Nearest) -> bool:
    """Whether the name leads to a different file, in a folder next to this one's and outside the source."""
    if not storage.is_local(file.uri):
        return False
    depth = file.shared + 2
    named = storage.stat("/".join(["", *file.path.parts[:-depth], *name.parts[-depth:]]))
    actual = storage.stat(file.uri)
    return bool(named and actual and named.size_in_bytes != actual.size_in_bytes)
