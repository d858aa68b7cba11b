"""The frames to tune on and those to report on, chosen by rule before any was seen."""

import csv
from pathlib import Path
from typing import NamedTuple

import av

from benchmarks.people.sets import TUNING_TALK
from benchmarks.shared import scratch
from gift.transforms.settings import DecodeSettings
from tests.shared_data import MEDIA

_THROUGH_A_SCENE = (20, 50, 80)
_MIDDLE = 50


class Frame(NamedTuple):
    video: str
    percent: int  # How far through the video it is.

    @property
    def name(self) -> str:
        return f"{self.video}@{self.percent}"

    def jpeg(self) -> bytes:
        return self.file().read_bytes()

    def file(self) -> Path:
        path = scratch("places/frames") / f"{self.name.replace('/', '-')}.jpg"
        if not path.exists():
            self._save(path)
        return path

    def _save(self, path: Path) -> None:
        with av.open(str(MEDIA / self.video)) as video:
            microseconds = (video.start_time or 0) + (video.duration or 0) * self.percent // 100
            video.seek(microseconds)
            for frame in video.decode(video=0):
                if frame.time >= microseconds / av.time_base:
                    break
        picture = frame.to_image().rotate(frame.rotation, expand=True)
        picture.thumbnail((DecodeSettings().frame_size,) * 2)
        picture.save(path, quality=90)


def frames_of(side: str) -> list[Frame]:
    """`side` is `tuning` or `held-out`."""
    is_tuning = side == "tuning"
    scenes = [name for name in _videos("talk") if (Path(name).stem in TUNING_TALK) == is_tuning]
    with (MEDIA / "mustard.csv").open() as table:
        lines = [f"mustard/{row['video']}" for row in csv.DictReader(table) if (row["show"] == "BBT") == is_tuning]
    short = lines + _videos("videos") if is_tuning else lines
    in_scenes = [Frame(name, percent) for name in scenes for percent in _THROUGH_A_SCENE]
    return in_scenes + [Frame(name, _MIDDLE) for name in short]


def _videos(folder: str) -> list[str]:
    return sorted(f"{folder}/{path.name}" for path in (MEDIA / folder).iterdir())
