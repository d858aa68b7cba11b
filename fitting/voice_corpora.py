"""The labelled recordings that the voice heads are fitted and measured on."""

import csv
import io
import math
import tarfile
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np
import soundfile
from faster_whisper import decode_audio

from gift.schemas.labels import Emotion, canonical_label
from gift.schemas.types import SAMPLE_RATE
from gift.transforms.networks.voice_activity import speech_spans
from tests.shared_data import MEDIA

RAVDESS, EMODB, URDU, MUSTARD = CORPORA = ("RAVDESS", "EmoDB", "URDU", "MUStARD")
EVERYDAY = "everyday"
FITTING_ACTORS = range(1, 13)
FITTING_SHOW = "BBT"  # The other shows are kept for reporting.
HELD_OUT = "held out"  # The fold that is never fitted on.
FOLDS = 3
_RAVDESS_CODES = [
    Emotion.NEUTRAL,
    Emotion.NEUTRAL,  # Its calm.
    Emotion.HAPPY,
    Emotion.SAD,
    Emotion.ANGRY,
    Emotion.FEARFUL,
    Emotion.DISGUSTED,
    Emotion.SURPRISED,
]
_EMODB_MEN = ("03", "10", "11", "12", "15")
_MUSTARD_LABELS = {"Excitement": Emotion.HAPPY, "Frustration": Emotion.ANGRY}
_EVERYDAY_FOOTAGE = (
    "talk/lecture-[12].mp4",
    "talk/*-interview.mp4",
    "talk/talk-show-small.mp4",
    "talk/stage-duo.mp4",
    "videos/address-*",
    "videos/monologue-*",
    "videos/studio-*",
    "videos/conversation-portrait.mp4",
    "videos/talk-turned-head.mp4",
)
_MOST_EVERYDAY_SECONDS = 30  # Of one file.
_SHORTEST_LINE_SECONDS, _LONGEST_LINE_SECONDS = 1, 3


class Labels(NamedTuple):
    corpus: str
    name: str
    speaker: str
    emotion: str
    fold: str  # What is left out together within a corpus: some of its speakers, or a show.
    group: str = ""  # Men or women, where the corpus lists them.
    rated_arousal: float = np.nan  # From 1 to 9.


class Recording(NamedTuple):
    labels: Labels
    samples: np.ndarray


def ravdess_files() -> Iterator[tuple[Path, str, int]]:
    """Each with its emotion and its actor."""
    for path in sorted((MEDIA / "ravdess").rglob("*.flac")):
        codes = [int(code) for code in path.stem.split("-")]
        yield path, _RAVDESS_CODES[codes[2] - 1].value, codes[6]


def _ravdess() -> Iterator[Recording]:
    for path, emotion, actor in ravdess_files():
        fold = _fold((actor - 1) // 2) if actor in FITTING_ACTORS else HELD_OUT
        labels = Labels(RAVDESS, path.stem, str(actor), emotion, fold, "men" if actor % 2 else "women")
        yield Recording(labels, _read(path))


def _emodb() -> Iterator[Recording]:
    for name, emotion, samples in _archived("emodb"):
        speaker = name[:2]
        group = "men" if speaker in _EMODB_MEN else "women"
        yield Recording(Labels(EMODB, name, speaker, emotion, _fold(int(speaker)), group), samples)


def _urdu() -> Iterator[Recording]:
    for name, emotion, samples in _archived("urdu"):
        speaker = name.split("_")[0]
        group = "men" if speaker.startswith("SM") else "women"
        yield Recording(Labels(URDU, name, speaker, emotion, _fold(int(speaker[2:])), group), samples)


def mustard_lines() -> Iterator[tuple[Path, Labels]]:
    """The emotion is the one that MUStARD++ says is shown."""
    with (MEDIA / "mustard.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            shown, speaker = row["explicit_emotion"], f"{row['show']} {row['speaker']}"
            emotion = str(_MUSTARD_LABELS.get(shown, canonical_label(shown)))
            labels = Labels(MUSTARD, row["video"], speaker, emotion, row["show"], rated_arousal=float(row["arousal"]))
            yield MEDIA / "mustard" / row["video"], labels


def _mustard() -> Iterator[Recording]:
    for path, labels in mustard_lines():
        yield Recording(labels, decode_audio(str(path)))


def _everyday() -> Iterator[Recording]:
    """Stretches of a line's length, without labels."""
    paths = [path for pattern in _EVERYDAY_FOOTAGE for path in sorted(MEDIA.glob(pattern))]
    for number, path in enumerate(paths):
        samples = decode_audio(str(path))[: _MOST_EVERYDAY_SECONDS * SAMPLE_RATE]
        for span in speech_spans(samples):
            speech = samples[round(span.start * SAMPLE_RATE) : round(span.end * SAMPLE_RATE)]
            if span.seconds >= _SHORTEST_LINE_SECONDS:
                for line in np.array_split(speech, math.ceil(span.seconds / _LONGEST_LINE_SECONDS)):
                    yield Recording(Labels(EVERYDAY, path.name, path.name, "", _fold(number)), line)


def _fold(speaker: int) -> str:
    return str(speaker % FOLDS)


def _archived(name: str) -> Iterator[tuple[str, str, np.ndarray]]:
    with tarfile.open(MEDIA / "voices" / f"{name}.tar.gz") as archive:
        for member in archive:
            if member.isfile():
                path, data = PurePosixPath(member.name), io.BytesIO(archive.extractfile(member).read())
                yield path.stem, canonical_label(path.parent.name), _read(data)


def _read(file: Path | io.BytesIO) -> np.ndarray:
    samples, rate = soundfile.read(file, dtype="float32")
    if rate != SAMPLE_RATE:
        raise ValueError(f"{file} has {rate} samples a second, not {SAMPLE_RATE}.")
    return samples if samples.ndim == 1 else samples.mean(1)


RECORDINGS: dict[str, Callable[[], Iterator[Recording]]] = {
    RAVDESS: _ravdess,
    EMODB: _emodb,
    URDU: _urdu,
    MUSTARD: _mustard,
    EVERYDAY: _everyday,
}
