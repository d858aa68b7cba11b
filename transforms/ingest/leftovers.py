"""What a downloader or a corpus's script leaves around a video. As sources, they would put it into several splits."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from gift.transforms.engine.notices import Notice
from gift.transforms.ingest.listing import Listed
from gift.transforms.ingest.media_names import is_among_extracts, media_of, recording_key, without_suffix

_UNFINISHED = re.compile(r"\.(part(-Frag\d+)?|ytdl|crdownload|aria2)$", re.IGNORECASE)
_STREAM = re.compile(r"\.(f\d+(-\w+)?|f(hls|dash|http)[\w=-]*|temp|orig)\.\w+$", re.IGNORECASE)
_METADATA = re.compile(r"\.(info\.json|live_chat\.json|annotations\.xml|description|nfo|url)$", re.IGNORECASE)
_FRAME_NUMBER = re.compile(r"[_.-]?\d+$")


def find_leftovers(files: Sequence[Listed]) -> dict[str, str]:
    """Each with what it is. Only a walk has any: a file that the user names is meant."""
    walked = [listed for listed in files if listed.is_walked]
    recordings = _Recordings([listed.uri for listed in walked])
    kinds = {listed.uri: "part of a corpus's own set-up" for listed in walked if listed.is_corpus_file}
    return kinds | {listed.uri: kind for listed in walked if (kind := recordings.leftover_kind(listed.uri))}


def leftover_notices(leftovers: Mapping[str, str]) -> Iterator[Notice]:
    """One for each folder of extracts, as a video may have hundreds of frames."""
    groups = defaultdict(list)
    for uri, kind in leftovers.items():
        groups[posixpath.dirname(uri) if is_among_extracts(uri) else uri, kind].append(uri)
    for (place, kind), uris in groups.items():
        if len(uris) == 1:
            yield Notice(uris[0], "ingest", f"it is no source, but {kind}", "ignored")
        else:
            yield Notice(place, "ingest", f"{len(uris)} of its files are no source, but {kind}", "ignored", len(uris))


class _Recordings:
    def __init__(self, uris: Sequence[str]) -> None:
        whole = [uri for uri in uris if media_of(uri) in ("video", "audio") and not _STREAM.search(uri)]
        self._stems = {without_suffix(uri) for uri in whole}
        self._video_stems = {without_suffix(uri) for uri in whole if media_of(uri) == "video"}
        self._video_keys = set(map(recording_key, self._video_stems))
        self._downloaded = {_METADATA.sub("", uri) for uri in uris if _METADATA.search(uri)}

    def leftover_kind(self, uri: str) -> str | None:
        stem, media = without_suffix(uri), media_of(uri)
        if _UNFINISHED.search(uri):
            return "an unfinished download"
        if _METADATA.search(uri):
            return "a downloader's notes"
        if _STREAM.search(uri) and _STREAM.sub("", uri) in self._stems:
            return "one stream of a finished download"
        if media == "image" and (stem in self._video_stems or stem in self._downloaded):
            return "a thumbnail"
        if media == "audio" and stem in self._video_stems and stem in self._downloaded:
            return "a downloaded video's sound"
        if media in ("audio", "image") and is_among_extracts(uri):
            owners = [stem] if media == "audio" else [stem, posixpath.dirname(uri), _FRAME_NUMBER.sub("", stem)]
            if not self._video_keys.isdisjoint(map(recording_key, owners)):
                return "extracted from a video"
        return None
