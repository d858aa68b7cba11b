"""Words from sound: detected speech is packed into Whisper's 30-second windows."""

import math
import zlib
from collections.abc import Iterator, Sequence

import numpy as np

from gift.schemas.types import SAMPLE_RATE, Span, Word
from gift.transforms.models.whisper import Heard, Whisper

_WINDOW = 29.5
_KEPT_PAUSE = 1.0  # Shorter pauses stay in, as Whisper punctuates by them.


def recognise(
    whisper: Whisper, samples: np.ndarray, speech: Sequence[Span], language: str | None
) -> tuple[list[Word], str | None]:
    """Words timed from the start of `samples`, and the language that most of them are in."""
    words: list[Word] = []
    spoken: dict[str, float] = {}
    windows = pack_windows(samples, speech)
    while windows:
        pieces = windows.pop(0)
        sound = window_sound(samples, pieces)
        encoded = whisper.encode(sound)
        code, probability = (language, 1.0) if language else whisper.language(encoded)
        if probability < 0.6 and spoken:  # A short tail is easily taken for another language.
            code = max(spoken, key=spoken.__getitem__)
        heard = whisper.transcribe(encoded, len(sound) / SAMPLE_RATE, code)
        if _is_believable(heard):
            spoken[code] = spoken.get(code, 0) + len(sound)
            words += [_unpacked(word, pieces, speech) for word in heard.words]
            # Whisper can skip a piece, such as one that repeats another. Skipped pieces get a window without the rest.
            skipped = [p for p in pieces if p.seconds > 1 and not any(p.overlap(word) > 0 for word in words)]
            windows += [skipped] if 0 < len(skipped) < len(pieces) else []
    return sorted(words, key=lambda word: word.start), max(spoken, key=spoken.__getitem__, default=None)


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


def _is_believable(heard: Heard) -> bool:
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
