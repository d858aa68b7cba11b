"""Recognises the folders that gift wrote: datasets, whole or begun, exports and training runs."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gift.runtime import storage

_MOST_BYTES = 1 << 22  # A card's heading follows a list of all its shards.


class _Marker(NamedTuple):
    """A file that gives its folder away. Where users have files of that name too, its content decides."""

    path: str
    content: bytes | None = None


_MARKERS = (
    _Marker(r"README\.md", rb"(?m)^# A GIFT dataset\r?$"),
    _Marker(r"work/plan\.json", rb'"annotation_files":'),
    _Marker(r"work/seen/[0-9a-f]{2}/[0-9a-f]{16}"),
    _Marker(r"checkpoint\.safetensors", rb'"__metadata__":\{"gift":'),
    _Marker(r"cache/features-[0-9a-f]{16}\.sqlite"),
)
_ANY_MARKER = re.compile("/(?:" + "|".join(f"({marker.path})" for marker in _MARKERS) + ")$")


def own_folders(paths: Iterable[str], root: str) -> set[str]:
    """Those below `root`. A user who names such a folder itself means it."""
    found = set()
    for path in paths:
        if (match := _ANY_MARKER.search(path)) and match.start() > len(root):
            marker = next(marker for marker, group in zip(_MARKERS, match.groups(), strict=True) if group)
            if marker.content is None or _holds(path, marker.content):
                found.add(path[: match.start()])
    return found


def folders_above(path: str) -> Iterator[str]:
    """From the outermost in."""
    return (path[: slash.start()] for slash in re.finditer("/", path))


def _holds(uri: str, content: bytes) -> bool:
    if storage.is_local(uri) and not storage.stat(uri):  # Opening a pipe would wait for ever.
        return False
    try:
        return bool(re.search(content, storage.read_start(uri, _MOST_BYTES)[0]))
    except OSError:  # It is listed like any other file, and gets its failure line there.
        return False
