"""Pairs media files with the subtitles and annotations that name them."""

import os
import re
import unicodedata
from collections.abc import Sequence

from gift.runtime.errors import InputError

_MEDIA_SUFFIX = re.compile(
    r"\.(mp4|m4v|mkv|webm|mov|avi|flv|mpe?g|m2?ts|ts|wmv|ogv|3gp|mxf|gif|wav|flac|mp3|m4a|aac|ogg|opus|wma|aiff?"
    r"|jpe?g|png|webp|bmp|tiff?|avif)$"
)
_MELD_FOLDERS = ("train_splits", "dev_splits_complete", "output_repeated_splits_test")
_TAGS = re.compile(r"(\.(?:[a-z]{2,3}(?:[-_][a-z0-9]{2,8})*|forced|default|english))?(\.(?:sdh|cc|hi))?$")


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name.replace("\\", "/")).casefold()


def name_key(name: str) -> str:
    """What a file shares with everything that may name it: its base name up to the first dot."""
    return _plain(name).rpartition("/")[2].partition(".")[0]


def sidecar_language(media_uri: str, subtitle_uri: str) -> str | None:
    """For `talk.mp4`: "" from `talk.srt`, "en" from `talk.en.srt`, and None from another video's subtitles."""
    subtitle = _plain(os.path.splitext(subtitle_uri)[0])
    for stem in (_plain(media_uri), _plain(os.path.splitext(media_uri)[0])):
        if subtitle.startswith(stem) and (tags := _TAGS.fullmatch(subtitle[len(stem) :])):
            tag = (tags[1] or "").lstrip(".")
            if tag != "forced" and not _MEDIA_SUFFIX.fullmatch(f".{tag}"):
                return {"english": "en", "default": "", "sdh": "", "cc": ""}.get(tag, tag)
    return None


def best_match(name: str, files: Sequence[tuple[str, str, bool]]) -> str | None:
    """The uri that `name` means among (uri, source id, is video): most of its path, its suffix, then a video."""
    wanted = _plain(name)
    parts = _MEDIA_SUFFIX.sub("", wanted).split("/")[::-1]

    def agreement(file: tuple[str, str, bool]) -> tuple[int, bool, bool, bool]:
        uri = _plain(file[0])
        stem = uri if uri.endswith(f"/{parts[0]}") else os.path.splitext(uri)[0]
        shared = len(os.path.commonprefix([parts, stem.split("/")[::-1]]))
        return shared, uri.endswith(wanted.rpartition("/")[2]), file[0].endswith(name), file[2]

    # Where a folder tells files apart, as in Raw/VIDEO/3.mp4 or MELD's splits, another folder's file is no match.
    if len(parts) > 1 and (parts[0].isdigit() or parts[1] in _MELD_FOLDERS):
        files = [
            f for f in files if agreement(f)[0] > 1 or not (parts[0].isdigit() or f[0].split("/")[-2] in _MELD_FOLDERS)
        ]
    best = max(map(agreement, files), default=(0,))
    matches = sorted(file for file in files if best[0] and agreement(file) == best)
    if len({source_id for _, source_id, _ in matches}) > 1:
        raise InputError(f"it could be {matches[0][0]} or {matches[-1][0]}; give more of its path")
    return matches[0][0] if matches else None
