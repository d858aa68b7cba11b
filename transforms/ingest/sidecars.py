"""Pairs subtitle files with the media beside them."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gift.transforms.ingest.media_names import MEDIA_BY_SUFFIX, folded, media_of
from gift.transforms.ingest.text.subtitles import SUBTITLE_SUFFIXES

_TAGS = re.compile(r"(?:\.([a-z]{2,3}(?:[-_][a-z0-9]{2,8})*|forced|default|english))?(?:\.(?:sdh|cc|hi))?")
_LANGUAGES = {"english": "en", "default": None, "sdh": None, "cc": None}
_MOST_TAGS = 2


class Sidecar(NamedTuple):
    uri: str
    language: str | None = None


def is_subtitles(uri: str) -> bool:
    return uri.lower().endswith(SUBTITLE_SUFFIXES)


def pair_sidecars(uris: Iterable[str]) -> dict[str, list[Sidecar]]:
    """Each file's subtitles. `uris` has the unusable files too, so that theirs go to no other."""
    subtitles = []
    by_stem = defaultdict(list)
    for uri in dict.fromkeys(uris):
        if is_subtitles(uri):
            subtitles.append(uri)
        elif media_of(uri) != "image":
            for stem in _stems(uri):
                by_stem[_key(stem)].append(uri)
    paired = defaultdict(list)
    for uri in subtitles:
        for stem, language in _readings(uri):
            alike = by_stem.get(_key(stem), [])
            owners = [owner for owner in alike if media_of(owner) and stem in _stems(owner)] or alike
            for owner in owners:
                paired[owner].append(Sidecar(uri, language))
            if any(map(media_of, owners)):
                break
    return paired


def _stems(uri: str) -> set[str]:
    return {uri, posixpath.splitext(uri)[0]}


def _key(stem: str) -> tuple[str, str]:
    folder, _, name = stem.rpartition("/")
    return folder, folded(name)


def _readings(uri: str) -> Iterator[tuple[str, str | None]]:
    """Longest first: `talk.en.srt` is for `talk.en.mp4`, and failing that it is `talk.mp4`'s English."""
    stem = whole = posixpath.splitext(uri)[0]
    for _ in range(_MOST_TAGS + 1):
        if tags := _TAGS.fullmatch(whole.removeprefix(stem).lower()):
            tag = tags[1]
            if tag != "forced" and f".{tag}" not in MEDIA_BY_SUFFIX:
                yield stem, _LANGUAGES.get(tag, tag)
        stem, cut = posixpath.splitext(stem)
        if not cut:
            return
