"""Finds the files that a name could mean, without going through all the files that share its stem."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from gift.runtime.errors import InputError
from gift.transforms.ingest.media_names import MediaName, parse_name


class Nearest(NamedTuple):
    """`shared` counts the folders, from the file upwards, in which the name and the file's path agree."""

    uri: str
    path: MediaName
    shared: int


class NameIndex:
    """Holds the files that have one of `stems`. `are_copies` says whether files have one content."""

    def __init__(self, uris: Iterable[str], stems: Collection[str], are_copies: Callable[[list[str]], bool]) -> None:
        self._are_copies = are_copies
        self._by_ending: dict[tuple[str, ...], list[Nearest]] = defaultdict(list)
        self._best: dict[tuple[tuple[str, ...], str], list[Nearest]] = {}
        by_stem = defaultdict(list)
        for uri in uris:
            path = parse_name(uri)
            for stem in {path.stem, path.stem if path.suffix else posixpath.splitext(path.stem)[0]}:
                if stem in stems:
                    by_stem[stem].append((uri, path))
        for stem, files in by_stem.items():
            media = [(uri, path) for uri, path in files if path.media]
            for uri, path in media or files:  # `talk.json` is no rival to `talk.mp4`.
                for shared in range(len(path.folders) + 1):
                    self._by_ending[_ending(path, shared, stem)].append(Nearest(uri, path, shared))

    def nearest(self, name: MediaName) -> Nearest | None:
        """The file with most of the name's path; then with its suffix, with its spelling, and a video."""
        for shared in reversed(range(len(name.folders) + 1)):
            if files := self._by_ending.get(_ending(name, shared, name.stem)):
                key = name.spelling(shared), name.suffix
                if key not in self._best:
                    self._best[key] = self._distinct_best(name, files)
                if len(best := self._best[key]) > 1:
                    raise InputError(f"it could be any of {len(best)} files; give more of its path")
                return best[0]
        return None

    def _distinct_best(self, name: MediaName, files: list[Nearest]) -> list[Nearest]:
        ranks = [_rank(name, file) for file in files]
        top = max(ranks)
        best = [file for file, rank in zip(files, ranks, strict=True) if rank == top]
        if len(best) > 1 and self._are_copies([file.uri for file in best]):
            return [min(best, key=lambda file: (len(file.uri), file.uri))]
        return best


def _ending(name: MediaName, folders: int, stem: str) -> tuple[str, ...]:
    return *name.folders[len(name.folders) - folders :], stem


def _rank(name: MediaName, file: Nearest) -> tuple[bool, bool, bool]:
    has_suffix = (name.stem, name.suffix) == (file.path.stem, file.path.suffix)
    has_spelling = name.spelling(file.shared) == file.path.spelling(file.shared)
    return has_suffix, has_spelling, file.path.media == "video"
