"""Features of the labelled faces, voices and sentences that the heads are fitted and measured on."""

import csv
import tarfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import soundfile
from scipy import signal
from tqdm import tqdm

from benchmarks.shared import scratch
from gift.runtime import thread_pool
from gift.schemas.labels import Emotion, canonical_label
from gift.transforms.networks.face_mesh import FaceModels, Region, region_of
from gift.transforms.networks.voice_activity import speech_spans
from gift.transforms.perceive.features import FaceFeatures, FaceView, VoiceFeatures
from tests.shared_data import FORMATS, MEDIA

FACE_ENCODER = "google/siglip-base-patch16-224"
VOICE_ENCODER = "openai/whisper-small"
WORD_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
FITTING_ACTORS = range(1, 13)
_RAVDESS = [
    Emotion.NEUTRAL,
    Emotion.NEUTRAL,  # Its calm.
    Emotion.HAPPY,
    Emotion.SAD,
    Emotion.ANGRY,
    Emotion.FEARFUL,
    Emotion.DISGUSTED,
    Emotion.SURPRISED,
]


def _stored(name: str, rows: Callable[[], Iterator[dict]]) -> dict[str, np.ndarray]:
    path = scratch("features") / f"{name}.npz"
    if not path.exists():
        found = list(tqdm(rows(), desc=name, mininterval=10))
        np.savez(path, **{key: np.array([row[key] for row in found]) for key in found[0]})
    return dict(np.load(path))


def fer_pictures(part: str) -> Iterator[tuple[np.ndarray, str]]:
    with tarfile.open(MEDIA / "faces" / f"{part}.tar.gz") as archive:
        for member in archive:
            if member.isfile():
                label = member.name.split("/")[-2]
                data = np.frombuffer(archive.extractfile(member).read(), np.uint8)
                yield cv2.imdecode(data, cv2.IMREAD_COLOR), canonical_label(label)


def faces(part: str) -> dict[str, np.ndarray]:
    """A face that the mesh cannot place has NaN features: perception abstains on it."""

    def rows() -> Iterator[dict]:
        models, features = FaceModels("builtin:mediapipe"), FaceFeatures(FACE_ENCODER)

        def row(picture: np.ndarray, label: str) -> dict:
            picture = cv2.resize(picture, (192, 192), interpolation=cv2.INTER_CUBIC)
            points = models.landmarks(picture, Region(96, 106, 170))
            points = None if points is None else models.landmarks(picture, region_of(points))
            x = np.full(776, np.nan) if points is None else features([FaceView.of(picture, points)])[0]
            return {"x": x, "label": label}

        with ThreadPoolExecutor(thread_pool.width()) as pool:
            yield from pool.map(row, *zip(*fer_pictures(part), strict=True))

    return _stored(f"faces-{part}", rows)


def ravdess_files() -> Iterator[tuple[Path, str, int]]:
    for path in sorted((MEDIA / "ravdess").rglob("*.flac")):
        codes = [int(code) for code in path.stem.split("-")]
        yield path, _RAVDESS[codes[2] - 1].value, codes[6]


def voices() -> dict[str, np.ndarray]:
    """Each recording twice: as it is, and with a room, a narrower band and noise."""

    def rows() -> Iterator[dict]:
        features, random = VoiceFeatures(VOICE_ENCODER), np.random.default_rng(0)
        for path, label, actor in ravdess_files():
            samples, rate = soundfile.read(path, dtype="float32")
            if spans := speech_spans(samples):
                samples = samples[int(spans[0].start * rate) : int(spans[-1].end * rate)]
            for noisy, x in enumerate(features([samples, _roughened(samples, random)])):
                yield {"x": x, "label": label, "actor": actor, "noisy": bool(noisy)}

    return _stored("voices", rows)


def _roughened(samples: np.ndarray, random: np.random.Generator) -> np.ndarray:
    room = random.normal(size=4000) * np.exp(-np.arange(4000) / random.uniform(200, 900)) * random.uniform(0.01, 0.06)
    room[0] = 1
    band = signal.butter(2, [random.uniform(60, 300), random.uniform(3400, 7500)], "bandpass", fs=16000, output="sos")
    heard = signal.sosfilt(band, signal.fftconvolve(samples, room)[: len(samples)])
    noise = signal.lfilter([1], [1, -random.uniform(0, 0.98)], random.normal(size=len(samples)))
    return (heard + noise * heard.std() / noise.std() * 10 ** (-random.uniform(8, 30) / 20)).astype(np.float32)


def sentences(part: str) -> dict[str, np.ndarray]:
    def rows() -> Iterator[dict]:
        from gift.transforms.networks.sentence_encoder import SentenceEncoder

        with open(FORMATS / "meld" / f"{part}_sent_emo.csv", encoding="utf-8") as file:
            lines = sorted(csv.DictReader(file), key=lambda line: len(line["Utterance"]))
        vectors = SentenceEncoder(WORD_ENCODER)([line["Utterance"] for line in lines])
        for line, x in zip(lines, vectors, strict=True):
            yield {
                "x": x,
                "text": line["Utterance"],
                "label": line["Emotion"],
                "sentiment": line["Sentiment"],
                "dialogue": int(line["Dialogue_ID"]),
            }

    return _stored(f"sentences-{part}", rows)
