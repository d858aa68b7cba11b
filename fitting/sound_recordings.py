"""Real recordings with their sound events. Every person and recording is in one fold, or is held out.

The labels in `sound_labels` are model-labelled from spectrograms, before any detector was fitted. A burst is a laugh
if it was prompted as joy and comes in pulses; a cry if it was prompted as sorrow and has repeated sobs, sniffs or a
wavering wail; a sigh if it is one long breath out; and a gasp if it was prompted as a shock and is one short breath.
"""

import csv
import functools
import io
import tarfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

import av
import numpy as np

from gift.schemas.labels import SoundEvent
from gift.schemas.types import SAMPLE_RATE, Span, Timed
from gift.transforms.perceive.power import power_by_step
from tests.shared_data import MEDIA

FOLDS = range(3)
HELD_OUT = -1
_LABELS = Path(__file__).parent / "sound_labels"
_TUNING_SCENES = "split-screen-interview talk-show-small drama-reverse-shots film-group vertical-interview stage-duo"
_TUNING_SCENES += " lecture-1 lecture-2"
_TUNING_SOUNDS = ("crowd.mp3", "music-jazz.ogg", "rain.mp3")
_SAME_SOUND_AS_ANOTHER = "face-then-cartoon.mov"
_FIRST_HELD_OUT_ACTOR, _FIRST_HELD_OUT_EMODB_SPEAKER = 13, 14
# What a burst may be, by its prompt, where the spectrogram did not show that it is.
_DOUBTS = {
    SoundEvent.LAUGHTER: "amusement elation",
    SoundEvent.CRYING: "sadness distress fear",
    SoundEvent.SIGHING: "relief disappointment sadness distress neutral",
    SoundEvent.GASPING: "fear surprise-negative surprise-positive distress",
    SoundEvent.SHOUTING: "anger fear distress elation",
}
_POWER_STEPS_A_SECOND = 50
_SOUNDING = 0.01  # Of the peak's power.


class Mark(Timed, frozen=True):
    """An event that is not `sure` need not be found, and is not false."""

    event: str
    sure: bool = True


class Recording(NamedTuple):
    name: str
    fold: int
    samples: np.ndarray
    marks: list[Mark]

    @property
    def seconds(self) -> float:
        return len(self.samples) / SAMPLE_RATE

    def has(self, event: str) -> bool:
        return any(mark.sure and mark.event == event for mark in self.marks)

    def cut(self, span: Timed) -> "Recording":
        samples = self.samples[int(span.start * SAMPLE_RATE) : int(span.end * SAMPLE_RATE)]
        marks = [
            Mark(max(mark.start, span.start) - span.start, min(mark.end, span.end) - span.start, mark.event, mark.sure)
            for mark in self.marks
            if mark.overlap(span) > 0
        ]
        return self._replace(samples=samples, marks=marks)


@functools.cache
def bursts() -> list[Recording]:
    """EmoGator's. Every third person is held out."""
    events = {row["burst"]: row["event"] for row in _rows(_LABELS / "bursts.csv")}
    found = []
    for path, samples in _archive("bursts"):
        person, span = int(path.stem.split("-")[0]), sounding(samples)
        if path.stem in events:
            marks = [Mark(span.start, span.end, events[path.stem])]
        else:
            doubts = [event for event, prompts in _DOUBTS.items() if path.parent.name in prompts.split()]
            marks = [Mark(span.start, span.end, event, sure=False) for event in doubts]
        found.append(Recording(path.stem, _fold(person // 3, person % 3 == 0), samples, marks))
    return found


@functools.cache
def lines() -> list[Recording]:
    """Acted and read speech, in which any event is false."""
    found = []
    for path in sorted((MEDIA / "ravdess").rglob("*.flac")):
        actor = int(path.stem[-2:])
        found.append(Recording(path.stem, _fold(actor, actor >= _FIRST_HELD_OUT_ACTOR), _decoded(str(path)), []))
    for name, samples in _archive("emodb"):
        speaker = int(name.stem[:2])
        found.append(Recording(name.stem, _fold(speaker, speaker >= _FIRST_HELD_OUT_EMODB_SPEAKER), samples, []))
    for name, samples in _archive("urdu"):
        # These talk shows have jingles, and their happy guests laugh.
        doubts = [SoundEvent.MUSIC, *([SoundEvent.LAUGHTER] if name.parent.name == "happy" else [])]
        marks = [Mark(0, len(samples) / SAMPLE_RATE, event, sure=False) for event in doubts]
        speaker = _number(name.stem.split("_")[0])
        found.append(Recording(name.stem, _fold(speaker // 3, speaker % 3 == 0), samples, marks))
    return found + [_labelled(path, held_out=True) for path in sorted((MEDIA / "speech").iterdir())]


@functools.cache
def footage() -> list[Recording]:
    """Sitcom lines, scenes, videos and single sounds, each named by its path."""
    found = [
        _labelled(MEDIA / "mustard" / row["video"], held_out=row["show"] != "BBT")
        for row in _rows(MEDIA / "mustard.csv")
    ]
    found += [_labelled(path, path.stem not in _TUNING_SCENES.split()) for path in sorted((MEDIA / "talk").iterdir())]
    found += [_labelled(path, path.name not in _TUNING_SOUNDS) for path in sorted((MEDIA / "sounds").iterdir())]
    videos = [path for path in sorted((MEDIA / "videos").iterdir()) if path.name != _SAME_SOUND_AS_ANOTHER]
    found += [_labelled(path, held_out=False) for path in videos]
    return [recording for recording in found if len(recording.samples)]


def sounding(samples: np.ndarray) -> Span:
    """From the first to the last moment that stands out from the recording's noise."""
    power = power_by_step(samples, SAMPLE_RATE // _POWER_STEPS_A_SECOND)
    loud = np.flatnonzero(power >= np.percentile(power, 10) + _SOUNDING * np.ptp(power))
    return Span(int(loud[0]) / _POWER_STEPS_A_SECOND, int(loud[-1] + 1) / _POWER_STEPS_A_SECOND)


def _labelled(path: Path, held_out: bool) -> Recording:
    name = path.relative_to(MEDIA).as_posix()
    marks = [
        Mark(float(row["start"]), float(row["end"]), row["event"], row["sure"] == "yes")
        for row in _rows(_LABELS / "spans.csv")
        if row["file"] == name
    ]
    return Recording(name, _fold(_number(name), held_out), _decoded(str(path)), marks)


def _fold(number: int, held_out: bool) -> int:
    return HELD_OUT if held_out else number % len(FOLDS)


def _number(name: str) -> int:
    return zlib.crc32(name.encode())


@functools.cache
def _rows(path: Path) -> list[dict[str, str]]:
    with open(path) as file:
        return list(csv.DictReader(file))


def _archive(corpus: str) -> Iterator[tuple[PurePosixPath, np.ndarray]]:
    with tarfile.open(MEDIA / "voices" / f"{corpus}.tar.gz") as archive:
        for member in archive:
            if member.isfile():
                yield PurePosixPath(member.name), _decoded(io.BytesIO(archive.extractfile(member).read()))


def _decoded(file: str | IO[bytes]) -> np.ndarray:
    with av.open(file) as media:
        if not media.streams.audio:
            return np.zeros(0, np.float32)
        resampler = av.AudioResampler("flt", "mono", SAMPLE_RATE)
        frames = [part for frame in (*media.decode(audio=0), None) for part in resampler.resample(frame)]
    return np.concatenate([frame.to_ndarray()[0] for frame in frames])
