"""What the speech encoder hears in each labelled recording: alone, and roughened between other lines."""

import itertools
import pickle
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import signal
from tqdm import tqdm

from benchmarks.shared import scratch
from fitting.voice_corpora import RECORDINGS, Labels, Recording
from gift.schemas.types import SAMPLE_RATE, Span
from gift.transforms.hear.states import hear, load_encoder, steps_between
from gift.transforms.networks.speech_encoder import SpeechEncoder
from gift.transforms.networks.voice_activity import speech_spans

_LONGEST_PAUSE_IN_A_LINE = 0.6  # Seconds.
_LINES_IN_A_PASSAGE = 3
_SPEEDS = (0.9, 0.95, 1.0, 1.05, 1.1)  # Played so, a voice is another person's.
_MOST_GAIN_DB = 4
_ROOM_SAMPLES = 4000


class Example(NamedTuple):
    labels: Labels
    states: np.ndarray  # Of the steps with speech.
    is_roughened: bool


def examples(corpus: str) -> list[Example]:
    """Kept between runs."""
    path = scratch("features") / f"voices-{corpus}.pickle"
    if not path.exists():
        path.write_bytes(pickle.dumps(list(tqdm(_examples(corpus), desc=corpus, mininterval=10))))
    return pickle.loads(path.read_bytes())


def speech_in(samples: np.ndarray) -> list[Span]:
    return speech_spans(samples, min_silence=_LONGEST_PAUSE_IN_A_LINE) or [Span(0, len(samples) / SAMPLE_RATE)]


def _examples(corpus: str) -> Iterator[Example]:
    encoder, random = load_encoder(), np.random.default_rng(0)
    lines = [(recording, speech_in(recording.samples)) for recording in RECORDINGS[corpus]()]
    for recording, speech in lines:
        yield Example(recording.labels, _within(hear(encoder, recording.samples), speech), is_roughened=False)
    # A passage keeps to one fold, since each of its lines colours the others' states.
    shuffled = sorted((lines[at] for at in random.permutation(len(lines))), key=lambda line: line[0].labels.fold)
    for _, group in itertools.groupby(shuffled, key=lambda line: line[0].labels.fold):
        fold = list(group)
        for first in range(0, len(fold), _LINES_IN_A_PASSAGE):
            yield from _passage(encoder, fold[first : first + _LINES_IN_A_PASSAGE], random)


def _passage(
    encoder: SpeechEncoder, lines: Sequence[tuple[Recording, list[Span]]], random: np.random.Generator
) -> Iterator[Example]:
    pieces, placed, start = [], [], 0.0
    for recording, speech in lines:
        first, speed = speech[0].start, random.choice(_SPEEDS)
        spoken = recording.samples[round(first * SAMPLE_RATE) : round(speech[-1].end * SAMPLE_RATE)]
        piece = signal.resample_poly(spoken, 100, round(100 * speed))
        pieces.append(piece / piece.std() * 10 ** (random.uniform(-_MOST_GAIN_DB, _MOST_GAIN_DB) / 20))
        placed.append([Span(*(start + (time - first) / speed for time in (span.start, span.end))) for span in speech])
        start += len(piece) / SAMPLE_RATE
    states = hear(encoder, _roughened(np.concatenate(pieces), random))
    for (recording, _), speech in zip(lines, placed, strict=True):
        yield Example(recording.labels, _within(states, speech), is_roughened=True)


def _within(states: np.ndarray, speech: Sequence[Span]) -> np.ndarray:
    return np.concatenate([states[steps_between(span.start, span.end)] for span in speech])


def _roughened(samples: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """With a room, a narrower band and noise."""
    decay = np.exp(-np.arange(_ROOM_SAMPLES) / random.uniform(200, 900))
    room = random.normal(size=_ROOM_SAMPLES) * decay * random.uniform(0.01, 0.06)
    room[0] = 1
    edges = [random.uniform(60, 300), random.uniform(3400, 7500)]
    band = signal.butter(2, edges, "bandpass", fs=SAMPLE_RATE, output="sos")
    heard = signal.sosfilt(band, signal.fftconvolve(samples, room)[: len(samples)])
    noise = signal.lfilter([1], [1, -random.uniform(0, 0.98)], random.normal(size=len(samples)))
    return (heard + noise * heard.std() / noise.std() * 10 ** (-random.uniform(8, 30) / 20)).astype(np.float32)
