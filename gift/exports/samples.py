"""Records joined to their clips, with the media files that they need."""

import functools
import io
import string
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import soundfile

from gift.clip_video import playable
from gift.runtime.lines import group_into_lines
from gift.runtime.text import join_words, seconds
from gift.schemas.dataset import Dataset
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
        record, clip, lines = self.record, self.clip, []
        if clip["start"]:  # The record's times count from the start of the source, and the file starts later.
            lines.append(f"The clip starts at {clip['start']:.1f} s.")
        if "text" in record.modalities and clip["words"]:
            lines.append(f"Subtitles: {_timed_text(clip['words'])}")
        lines.append(record.instruction)
        for letter, option in zip(string.ascii_uppercase, record.options or (), strict=False):
            lines.append(f"{letter}. {option}")
        return "\n".join(lines)

    @property
    def reply(self) -> str:
        index = self.record.answer_index
        return self.record.response if index is None else f"{string.ascii_uppercase[index]}. {self.record.response}"


def _changes_speaker(line: Sequence[Word], word: Word) -> bool:
    return bool(word.person) and any(earlier.person not in (word.person, None) for earlier in line)


def _timed_text(words: list[dict[str, Any]]) -> str:
    texts = []
    for first, *rest in group_into_lines(msgspec.convert(words, list[Word]), is_full=_changes_speaker):
        texts += [f"[{seconds(first.start)}] {first.text}", *(word.text for word in rest)]
    return join_words(texts)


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
        wave = io.BytesIO()
        soundfile.write(wave, *soundfile.read(io.BytesIO(row["audio"]), dtype="int16"), format="WAV")
        return wave.getvalue()
