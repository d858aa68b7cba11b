"""Packs detected speech into Whisper's 30-second windows, and finds a window's words in the clip again."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from gift.schemas.types import SAMPLE_RATE, Span, Word

# Seconds.
_WINDOW = 29.5
_KEPT_PAUSE = 1.0  # Shorter pauses stay in, as Whisper punctuates by them.
_EARLIEST_CUT, _LATEST_CUT = 20, 29
_SHORTEST_HALF = 0.8
_WORD_TAIL = 0.1
_STEPS_A_SECOND = 10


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


def spans_in(pieces: Sequence[Span], speech: Sequence[Span]) -> list[Span]:
    """The speech of a window, without the pauses that its pieces keep."""
    pairs = ((span, piece) for piece in pieces for span in speech if span.overlap(piece) > 0)
    return [Span(max(span.start, piece.start), min(span.end, piece.end)) for span, piece in pairs]


def halves(samples: np.ndarray, pieces: Sequence[Span], speech: Sequence[Span]) -> list[list[Span]]:
    """Two windows, parted at the pause nearest the middle, or else where it is quietest. None, if it is too short."""
    spans = spans_in(pieces, speech)
    if len(spans) > 1:
        ends = np.cumsum([span.seconds for span in spans])
        count = 1 + int(np.abs(ends[:-1] - ends[-1] / 2).argmin())
        return pack_windows(samples, spans[:count]) + pack_windows(samples, spans[count:])
    (span,) = spans
    if span.seconds < 3 * _SHORTEST_HALF:
        return []
    cut = _quietest(samples, span.start + span.seconds / 3, span.seconds / 3)
    return [[Span(span.start, cut)], [Span(cut, span.end)]]


def window_sound(samples: np.ndarray, pieces: Sequence[Span]) -> np.ndarray:
    return np.concatenate([samples[round(p.start * SAMPLE_RATE) : round(p.end * SAMPLE_RATE)] for p in pieces])


def unpacked(word: Word, pieces: Sequence[Span], speech: Sequence[Span]) -> Word:
    """The word at its place in the clip. Alignment gives a word the pause before it, so that is trimmed."""
    piece, offset = _piece_at(max(word.start, word.end - _WORD_TAIL), pieces)
    placed = Span(piece.start + word.start - offset, piece.start + word.end - offset)
    in_piece = [span for span in speech if span.overlap(piece) > 0]
    voiced = max(in_piece, key=lambda span: (span.overlap(placed), span.start))
    start = min(max(placed.start, voiced.start, piece.start), voiced.end)
    end = max(start, min(placed.end, voiced.end))
    confidence = word.confidence if word.confidence and math.isfinite(word.confidence) else 0.0
    return Word(start, end, word.text, confidence=round(confidence, 3))


def _piece_at(time: float, pieces: Sequence[Span]) -> tuple[Span, float]:
    """The piece that holds a time of the window, and when in the window it starts."""
    offset = 0.0
    for piece in pieces[:-1]:
        if time < offset + piece.seconds:
            return piece, offset
        offset += piece.seconds
    return pieces[-1], offset


def _within_window(samples: np.ndarray, span: Span) -> Iterator[Span]:
    start = span.start
    while span.end - start > _WINDOW:
        cut = _quietest(samples, start + _EARLIEST_CUT, _LATEST_CUT - _EARLIEST_CUT)
        yield Span(start, cut)
        start = cut
    yield Span(start, span.end)


def _quietest(samples: np.ndarray, start: float, seconds: float) -> float:
    """The middle of the quietest step, where unbroken speech is best cut."""
    first, step = round(start * SAMPLE_RATE), SAMPLE_RATE // _STEPS_A_SECOND
    allowed = samples[first : first + int(seconds * _STEPS_A_SECOND) * step]
    return start + (int(np.square(allowed).reshape(-1, step).sum(1).argmin()) + 0.5) / _STEPS_A_SECOND
