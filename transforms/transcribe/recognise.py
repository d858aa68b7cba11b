"""Words from sound, by Whisper."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from gift.schemas.types import Span, Word
from gift.transforms.networks.whisper import Transcription, Whisper
from gift.transforms.transcribe.windows import pack_windows, unpacked, window_sound

_SURE_OF_LANGUAGE = 0.6
_SECONDS_WORTH_RETRYING = 1
_MOST_COMPRESSION = 2.6
_LIKELY_NO_SPEECH = 0.6
_LEAST_LOG_PROBABILITY, _LEAST_IF_NO_SPEECH = -1.2, -0.7


class Speech(NamedTuple):
    """A clip's sound, and where a voice was detected in it."""

    samples: np.ndarray
    spans: list[Span]


class _Window(NamedTuple):
    clip: int
    pieces: list[Span]
    language: str | None


class _Reading(NamedTuple):
    clip: int
    pieces: list[Span]
    language: str
    is_sure: bool
    words: list[Word]

    def to_retry(self) -> list[Span]:
        """Whisper can skip a piece, such as one that repeats another. Those get a window without the rest."""
        wordless = [piece for piece in self.pieces if not any(piece.overlap(word) > 0 for word in self.words)]
        skipped = [piece for piece in wordless if piece.seconds > _SECONDS_WORTH_RETRYING]
        return skipped if self.words and len(skipped) < len(self.pieces) else []


def recognise(whisper: Whisper, clips: Sequence[Speech], language: str | None) -> list[tuple[list[Word], str | None]]:
    """For each clip: words timed from the start of its samples, and the language that most of them are in."""
    readings: list[list[_Reading]] = [[] for _ in clips]
    windows = [_Window(at, pieces, language) for at, clip in enumerate(clips) for pieces in pack_windows(*clip)]
    while windows:
        fresh, windows = _read(whisper, windows, clips), []
        for reading in fresh:
            of_clip = readings[reading.clip] + [other for other in fresh if other.clip == reading.clip]
            usual = _commonest_language(other for other in of_clip if other.is_sure)
            # A short tail is easily taken for another language, so an unsure window is read again in the clip's.
            if not reading.is_sure and usual not in (None, reading.language):
                windows.append(_Window(reading.clip, reading.pieces, usual))
                continue
            readings[reading.clip].append(reading)
            if skipped := reading.to_retry():
                windows.append(_Window(reading.clip, skipped, language))
    return [(_words_in_order(own), _commonest_language(own)) for own in readings]


def _read(whisper: Whisper, windows: Sequence[_Window], clips: Sequence[Speech]) -> list[_Reading]:
    sounds = [window_sound(clips[window.clip].samples, window.pieces) for window in windows]
    readings = {}
    for batch in whisper.batches(sounds):
        encoded = whisper.encode([sounds[at] for at in batch])
        given, heard = [windows[at].language for at in batch], whisper.spoken_languages(encoded)
        languages = [(code, 1.0) if code else detected for code, detected in zip(given, heard, strict=True)]
        transcriptions = whisper.transcribe(encoded, [code for code, _ in languages])
        del encoded  # Hundreds of megabytes, which the next batch needs.
        for at, (code, probability), transcription in zip(batch, languages, transcriptions, strict=True):
            clip, pieces, _ = windows[at]
            words = transcription.words if _is_believable(transcription) else []
            placed = [unpacked(word, pieces, clips[clip].spans) for word in words]
            readings[at] = _Reading(clip, pieces, code, probability >= _SURE_OF_LANGUAGE, placed)
    return [readings[at] for at in range(len(windows))]


def _words_in_order(readings: Iterable[_Reading]) -> list[Word]:
    return sorted((word for reading in readings for word in reading.words), key=lambda word: word.start)


def _commonest_language(readings: Iterable[_Reading]) -> str | None:
    seconds: defaultdict[str, float] = defaultdict(float)
    for reading in readings:
        if reading.words:
            seconds[reading.language] += sum(piece.seconds for piece in reading.pieces)
    return max(seconds, key=seconds.__getitem__, default=None)


def _is_believable(transcription: Transcription) -> bool:
    """Whisper invents text where there is none; it then is unsure, or repeats itself."""
    text = " ".join(word.text for word in transcription.words)
    is_looping = len(text.encode()) > _MOST_COMPRESSION * len(zlib.compress(text.encode()))
    floor = _LEAST_IF_NO_SPEECH if transcription.no_speech > _LIKELY_NO_SPEECH else _LEAST_LOG_PROBABILITY
    return any(sign.isalnum() for sign in text) and not is_looping and transcription.log_probability > floor
