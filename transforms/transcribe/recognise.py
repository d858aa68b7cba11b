"""Words from sound: detected speech is packed into Whisper's 30-second windows."""

import math
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gift.runtime.thread_pool import map_in_pool
from gift.schemas.types import SAMPLE_RATE, Span, Word
from gift.transforms.networks.whisper import Transcription, Whisper

_WINDOW = 29.5
_KEPT_PAUSE = 1.0  # Shorter pauses stay in, as Whisper punctuates by them.
_SURE_OF_LANGUAGE = 0.6


class _Reading(NamedTuple):
    pieces: list[Span]
    language: str
    is_sure: bool
    words: list[Word]

    def skipped(self) -> list[Span]:
        return [p for p in self.pieces if p.seconds > 1 and not any(p.overlap(word) > 0 for word in self.words)]


def recognise(
    whisper: Whisper, samples: np.ndarray, speech: Sequence[Span], language: str | None
) -> tuple[list[Word], str | None]:
    """Words timed from the start of `samples`, and the language that most of them are in."""

    def read(pieces: list[Span], code: str | None) -> _Reading:
        sound = window_sound(samples, pieces)
        encoded, seconds = whisper.encode(sound), len(sound) / SAMPLE_RATE
        code, sureness = (code, 1.0) if code else whisper.language(encoded)
        heard = whisper.transcribe(encoded, seconds, code)
        words = [_unpacked(word, pieces, speech) for word in heard.words] if _is_believable(heard) else []
        return _Reading(pieces, code, sureness >= _SURE_OF_LANGUAGE, words)

    readings: list[_Reading] = []
    windows = pack_windows(samples, speech)
    while windows:
        fresh = map_in_pool(lambda pieces: read(pieces, language), windows)
        # A short tail is easily taken for another language, so an unsure window is read again in the clip's.
        usual = _commonest(reading for reading in readings + fresh if reading.is_sure)
        fresh = [r if r.is_sure or usual in (None, r.language) else read(r.pieces, usual) for r in fresh]
        readings += fresh
        # Whisper can skip a piece, such as one that repeats another. Skipped pieces get a window without the rest.
        windows = [skipped for r in fresh if r.words and 0 < len(skipped := r.skipped()) < len(r.pieces)]
    return sorted((word for r in readings for word in r.words), key=lambda word: word.start), _commonest(readings)


def _commonest(readings: Iterable[_Reading]) -> str | None:
    seconds: defaultdict[str, float] = defaultdict(float)
    for reading in readings:
        if reading.words:
            seconds[reading.language] += sum(piece.seconds for piece in reading.pieces)
    return max(seconds, key=seconds.__getitem__, default=None)


def window_sound(samples: np.ndarray, pieces: Sequence[Span]) -> np.ndarray:
    return np.concatenate([samples[round(p.start * SAMPLE_RATE) : round(p.end * SAMPLE_RATE)] for p in pieces])


def pack_windows(samples: np.ndarray, speech: Sequence[Span]) -> list[list[Span]]:
    windows: list[list[Span]] = [[]]
    for span in (piece for whole in speech for piece in _within_window(samples, whole)):
        pieces = windows[-1]
        joins = bool(pieces) and span.start - pieces[-1].end < _KEPT_PAUSE
        extended = [*pieces[:-1], Span(pieces[-1].start, span.end)] if joins else [*pieces, span]
        if sum(piece.seconds for piece in extended) <= _WINDOW:
            windows[-1] = extended
        else:
            windows.append([span])
    return [pieces for pieces in windows if pieces]


def _within_window(samples: np.ndarray, span: Span) -> Iterator[Span]:
    """Unbroken speech is cut at its quietest tenth of a second."""
    start, tenth = span.start, SAMPLE_RATE // 10
    while span.end - start > _WINDOW:
        first = round((start + 20) * SAMPLE_RATE)
        loudness = np.square(samples[first : first + 90 * tenth]).reshape(-1, tenth).sum(1)
        cut = start + 20.05 + int(loudness.argmin()) / 10
        yield Span(start, cut)
        start = cut
    yield Span(start, span.end)


def _is_believable(heard: Transcription) -> bool:
    """Whisper invents text where there is none; it then is unsure, or repeats itself."""
    text = " ".join(word.text for word in heard.words).encode()
    looping = len(text) > 2.6 * len(zlib.compress(text))
    floor = -0.7 if heard.no_speech > 0.6 else -1.2
    return any(sign.isalnum() for sign in text.decode()) and not looping and heard.log_probability > floor


def _unpacked(word: Word, pieces: Sequence[Span], speech: Sequence[Span]) -> Word:
    """The word at its place in the clip. Alignment gives a word the pause before it, so that is trimmed."""
    anchor, offset = max(word.start, word.end - 0.1), 0.0
    for piece in pieces:
        if anchor < offset + piece.seconds or piece is pieces[-1]:
            break
        offset += piece.seconds
    placed = Span(piece.start + word.start - offset, piece.start + word.end - offset)
    voiced = max((span for span in speech if span.overlap(piece) > 0), key=lambda s: (s.overlap(placed), s.start))
    start = min(max(placed.start, voiced.start, piece.start), voiced.end)
    confidence = word.confidence if word.confidence and math.isfinite(word.confidence) else 0.0
    return Word(start, max(start, min(placed.end, voiced.end)), word.text, None, round(confidence, 3))
