"""Records joined to their clips, with the media files that they need."""

import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from gift.clip_video import playable, wave_file
from gift.exports.selection import Selection
from gift.exports.wording import ResponseStyle, Wording
from gift.schemas.dataset import Dataset
from gift.schemas.types import Record, Span, Word

SUFFIXES = {"video": "mp4", "image": "jpg", "audio": "wav"}
_CLIPS_KEPT = 4  # A clip's records lie together.
_COLUMNS_WITHOUT_MEDIA = ["source_id", "source_uri", "media", "start", "end", "frame_times"]
_COLUMNS_WITHOUT_MEDIA += ["words", "evidence", "people"]


class Sample(NamedTuple):
    """Without media there is no exported clip, so times stay the source's; and there are no subtitles."""

    record: Record
    clip: dict[str, Any]
    style: ResponseStyle = "steps"
    with_media: bool = True

    @property
    def media(self) -> list[str]:
        return [name for name in SUFFIXES if name in self.record.modalities]

    @property
    def medium(self) -> str | None:
        """The one file that holds what the record is given; a video file holds the sound too."""
        return next(iter(self.media), None)

    @property
    def wording(self) -> Wording:
        return Wording(self.record, Span(self.clip["start"] if self.with_media else 0.0, self.clip["end"]))

    @property
    def words(self) -> list[Word]:
        is_given = self.with_media and "text" in self.record.modalities
        return msgspec.convert(self.clip["words"], list[Word]) if is_given else []

    @property
    def prompt(self) -> str:
        return self.wording.prompt(self.words)

    @property
    def reply(self) -> str:
        return self.wording.reply(self.style)


class Samples:
    """`folder` is where files are written; `home` is where that folder will be when the export is done."""

    def __init__(
        self,
        dataset: Dataset,
        selection: Selection,
        folder: Path,
        home: Path,
        style: ResponseStyle,
        *,
        with_media: bool,
    ) -> None:
        self.dataset = dataset
        self.home = home
        self.splits = selection.splits
        self._ids, self._folder, self._style, self._with_media = selection.ids, folder, style, with_media
        self._clip = functools.lru_cache(_CLIPS_KEPT)(lambda clip_id: dataset.clip_row(clip_id, _COLUMNS_WITHOUT_MEDIA))
        self._frames = functools.lru_cache(_CLIPS_KEPT)(lambda clip_id: dataset.clip_row(clip_id, ["frames"])["frames"])
        self.media = functools.lru_cache(_CLIPS_KEPT)(self._media)

    def of(self, split: str) -> Iterator[Sample]:
        for record in self.dataset.records(split=split):
            if record.id in self._ids:
                yield Sample(record, self._clip(record.clip_id), self._style, self._with_media)

    def file(self, sample: Sample, medium: str | None = None) -> str:
        """The path within the export, written on first use. It is empty where there is no file."""
        medium, clip_id = medium or sample.medium, sample.record.clip_id
        if not (self._with_media and medium):
            return ""
        path = f"media/{clip_id}.{SUFFIXES[medium]}"
        if self._is_new(path):
            (self._folder / path).write_bytes(self.media(clip_id, medium))
        return path

    def frame_file(self, sample: Sample, frame: int) -> str:
        path = f"media/{sample.record.clip_id}-{frame:03d}.jpg"
        if self._is_new(path):
            (self._folder / path).write_bytes(self._frames(sample.record.clip_id)[frame])
        return path

    def _is_new(self, path: str) -> bool:
        (self._folder / path).parent.mkdir(exist_ok=True)
        return not (self._folder / path).exists()

    def _media(self, clip_id: str, medium: str) -> bytes:
        if medium == "image":
            return self._frames(clip_id)[0]
        row = self.dataset.clip_row(clip_id, ["preview", "audio"])
        return playable(row["preview"], row["audio"]) if medium == "video" else wave_file(row["audio"])
