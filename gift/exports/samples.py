"""Records joined to their clips, with the media files that they need."""

import functools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from gift.clip_video import playable, wave_file
from gift.schemas.dataset import Dataset
from gift.schemas.prompt import letter_of, prompt_text, subtitle_lines
from gift.schemas.types import SPLITS, Record, Word

SUFFIXES = {"video": "mp4", "image": "jpg", "audio": "wav"}
_CLIPS_KEPT = 4  # A clip's records lie together.
_COLUMNS_WITHOUT_MEDIA = [
    "source_id",
    "source_uri",
    "media",
    "start",
    "end",
    "frame_times",
    "words",
    "evidence",
    "people",
]


class Sample(NamedTuple):
    record: Record
    clip: dict[str, Any]

    @property
    def medium(self) -> str | None:
        """The one file that holds what the record is given; a video file holds the sound too."""
        return next((name for name in ("video", "image", "audio") if name in self.record.modalities), None)

    @property
    def prompt(self) -> str:
        record = self.record
        words = msgspec.convert(self.clip["words"], list[Word]) if "text" in record.modalities else []
        return prompt_text(record.instruction, record.options or (), subtitle_lines(words), self.clip["start"])

    @property
    def reply(self) -> str:
        index = self.record.answer_index
        return self.record.response if index is None else f"{letter_of(index)}. {self.record.response}"


class Samples:
    """`folder` is where files are written; `home` is where that folder will be when the export is done."""

    def __init__(self, dataset: Dataset, folder: Path, home: Path, kinds: Sequence[str], *, with_media: bool) -> None:
        self.dataset = dataset
        self.home = home
        self.with_media = with_media
        self.count = 0
        self._folder = folder
        self._kinds: Sequence[str | None] = kinds or [None]
        self._clip = functools.lru_cache(_CLIPS_KEPT)(lambda clip_id: dataset.clip_row(clip_id, _COLUMNS_WITHOUT_MEDIA))
        self.media = functools.lru_cache(_CLIPS_KEPT)(self._media)
        self.splits = [split for split in SPLITS if any(dataset.count(kind, split) for kind in self._kinds)]

    def of(self, split: str) -> Iterator[Sample]:
        for kind in self._kinds:
            for record in self.dataset.records(kind, split):
                self.count += 1
                yield Sample(record, self._clip(record.clip_id))

    def file(self, sample: Sample) -> str | None:
        """The media's path within the export, written on first use."""
        if not (self.with_media and sample.medium):
            return None
        path = f"media/{sample.record.clip_id}.{SUFFIXES[sample.medium]}"
        if not (self._folder / path).exists():
            (self._folder / "media").mkdir(exist_ok=True)
            (self._folder / path).write_bytes(self.media(sample.record.clip_id, sample.medium))
        return path

    def _media(self, clip_id: str, medium: str) -> bytes:
        row = self.dataset.clip_row(clip_id, ["frames"] if medium == "image" else ["preview", "audio"])
        if medium == "image":
            return row["frames"][0]
        if medium == "video":
            return playable(row["preview"], row["audio"])
        return wave_file(row["audio"])
