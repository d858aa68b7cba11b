"""Pairs subtitle files with the media beside or near them."""

import contextlib
import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gift.runtime import storage
from gift.transforms.ingest.media_names import (
    MEDIA_BY_SUFFIX,
    SUBTITLE_FOLDER,
    VIDEO_FOLDER,
    folded,
    media_of,
    recording_key,
)
from gift.transforms.ingest.text.subtitles import SUBTITLE_SUFFIXES

_KIND = "sdh|cc|transcript|captions?|subtitles?|subs?"
_LANGUAGE = r"[a-z]{2,3}(?:[-_][a-z0-9]{2,8})*|forced|default|english"
_TAGS = re.compile(rf"(?:[._ -](?:{_KIND}))?(?:\.({_LANGUAGE}))?(?:\.(?:{_KIND}|hi))?")
# Any short word could follow an underscore, so few are taken for a tag there.
_JOINED_TAG = re.compile(rf"[_ -](?:{_KIND}|([a-z]{{2}}(?:[-_][a-z]{{2}})?|eng|english))$", re.IGNORECASE)
_LANGUAGES = {"english": "en", "default": None}
_MOST_TAGS = 2


class Sidecar(NamedTuple):
    uri: str
    language: str | None = None


def is_subtitles(uri: str) -> bool:
    return uri.lower().endswith(SUBTITLE_SUFFIXES)


def pair_sidecars(uris: Iterable[str]) -> dict[str, list[Sidecar]]:
    """Each file's subtitles. `uris` has the unusable files too, so that theirs go to no other."""
    subtitles = []
    by_stem, by_recording = defaultdict(list), defaultdict(list)
    for uri in dict.fromkeys(uris):
        if is_subtitles(uri):
            subtitles.append(uri)
        elif media_of(uri) != "image":
            for stem in _stems(uri):
                by_stem[_key(stem)].append(uri)
                by_recording[recording_key(stem)].append(uri)
    paired = defaultdict(list)
    for uri in subtitles:
        for stem, language in _readings(uri):
            alike = by_stem.get(_key(stem), [])
            if not any(map(media_of, alike)) and any(map(SUBTITLE_FOLDER.fullmatch, uri.split("/")[:-1])):
                alike = by_recording.get(recording_key(stem), [])
            owners = [owner for owner in alike if media_of(owner) and stem in _stems(owner)] or alike
            for owner in owners:
                paired[owner].append(Sidecar(uri, language))
            if any(map(media_of, owners)):
                break
    return paired


def folders_nearby(folder: str) -> list[str]:
    """Those of subtitles, within a local folder; and beside it, if it is named as one of videos."""
    above, _, name = folder.rpartition("/")
    found = []
    for parent in [folder, above] if VIDEO_FOLDER.fullmatch(name) else [folder]:
        with contextlib.suppress(OSError):
            names = os.listdir(parent or "/") if storage.is_local(folder) else []
            found += [f"{parent}/{own}" for own in sorted(names) if SUBTITLE_FOLDER.fullmatch(own)]
    return found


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
            break
    if joined := _JOINED_TAG.search(whole):
        tag = joined[1] and joined[1].lower()
        yield whole[: joined.start()], _LANGUAGES.get(tag, tag)
