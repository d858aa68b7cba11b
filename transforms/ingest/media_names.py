"""A file's name as people write it, on any system, taken apart so that names can be compared."""

import posixpath
import re
import unicodedata
from typing import NamedTuple

from gift.schemas.types import Media

_SUFFIXES: dict[Media, str] = {
    "video": "mp4 m4v mkv webm mov avi flv mpg mpeg mts m2ts ts vob wmv asf ogv 3gp mxf gif dv rm y4m",
    "audio": "wav flac mp3 m4a mka aac ac3 ogg opus wma aif aiff caf amr au sph",
    "image": "jpg jpeg png webp bmp tif tiff avif heic heif",
}
MEDIA_BY_SUFFIX = {f".{suffix}": media for media, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
VIDEO_FOLDER = re.compile(r"videos?|mp4s?|media|clips|recordings|frames_hq|\w+_frames", re.IGNORECASE)
SUBTITLE_FOLDER = re.compile(r"transcripts?|(\w+_)?subtitles?|subs|captions?|vtt|srt", re.IGNORECASE)
_EXTRACT_FOLDER = re.compile(r"audios?|mp3s?|wavs?|frames?|thumbnails?|thumbs", re.IGNORECASE)
_ANCHOR = re.compile(r"(?:[A-Za-z0-9]+:|~)?/+")


class MediaName(NamedTuple):
    """`anchor` is an absolute path's drive, scheme or first slash. `parts` is the rest, as it was spelled.

    The other fields are folded. `suffix` is empty, and `stem` the whole file name, unless it is a suffix of media.
    """

    anchor: str
    parts: tuple[str, ...]
    folders: tuple[str, ...]
    stem: str
    suffix: str

    @property
    def media(self) -> Media | None:
        return MEDIA_BY_SUFFIX.get(self.suffix)

    def spelling(self, folders: int) -> tuple[str, ...]:
        """The last folders and the stem, as they were spelled."""
        *above, name = self.parts[-folders - 1 :]
        return *above, posixpath.splitext(name)[0] if self.suffix else name


def parse_name(name: str) -> MediaName:
    path = name.replace("\\", "/")
    anchor = match[0] if (match := _ANCHOR.match(path)) else ""
    steps = posixpath.normpath(path.removeprefix(anchor)).split("/")
    parts = tuple(step for step in steps if step != "..") or ("",)
    *folders, file_name = map(folded, parts)
    stem, suffix = posixpath.splitext(file_name)
    if suffix not in MEDIA_BY_SUFFIX:
        stem, suffix = file_name, ""
    return MediaName(folded(anchor), parts, tuple(folders), stem, suffix)


def media_of(uri: str) -> Media | None:
    """By its suffix alone."""
    return MEDIA_BY_SUFFIX.get(posixpath.splitext(uri)[1].lower())


def recording_key(stem: str) -> tuple[str, ...]:
    """What `video/a`, `audio/wav/a` and `transcript/a` share: a path without the folders that sort files by kind."""
    *folders, name = stem.split("/")
    kinds = (VIDEO_FOLDER, SUBTITLE_FOLDER, _EXTRACT_FOLDER)
    return *(folder for folder in folders if not any(kind.fullmatch(folder) for kind in kinds)), folded(name)


def is_among_extracts(uri: str) -> bool:
    """In `audio/`, `frames/` and their like, or in one recording's folder there."""
    return any(map(_EXTRACT_FOLDER.fullmatch, uri.split("/")[-3:-1]))


def folded(text: str) -> str:
    """Without the differences of letter case and Unicode form that copying between systems brings."""
    return unicodedata.normalize("NFC", text).casefold()


def without_suffix(name: str) -> str:
    return posixpath.splitext(name)[0]
