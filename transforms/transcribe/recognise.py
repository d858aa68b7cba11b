"""Words from sound, by Whisper."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from gift.runtime.thread_pool import map_in_pool
from gift.schemas.types import SAMPLE_RATE, Span, Word
from gift.transforms.networks.whisper import Transcription, Whisper
from gift.transforms.transcribe.windows import pack_windows, unpacked, window_sound

_SURE_OF_LANGUAGE = 0.6
_SECONDS_WORTH_RETRYING = 1
_MOST_COMPRESSION = 2.6
_LIKELY_NO_SPEECH = 0.6
_LEAST_LOG_PROBABILITY, _LEAST_IF_NO_SPEECH = -1.2, -0.7


class _Reading(NamedTuple):
    pieces: list[Span]
    language: str
    is_sure: bool
    words: list[Word]

    def to_retry(self) -> list[Span]:
        """Whisper can skip a piece, such as one that repeats another. Those get a window without the rest."""
        wordless = [piece for piece in self.pieces if not any(piece.overlap(word) > 0 for word in self.words)]
        skipped = [piece for piece in wordless if piece.seconds > _SECONDS_WORTH_RETRYING]
        return skipped if self.words and len(skipped) < len(self.pieces) else []


def recognise(
    whisper: Whisper, samples: np.ndarray, speech: Sequence[Span], language: str | None
) -> tuple[list[Word], str | None]:
    """Words timed from the start of `samples`, and the language that most of them are in."""

    def read(pieces: list[Span], code: str | None) -> _Reading:
        sound = window_sound(samples, pieces)
        encoded = whisper.encode(sound)
        code, probability = (code, 1.0) if code else whisper.language(encoded)
        transcription = whisper.transcribe(encoded, len(sound) / SAMPLE_RATE, code)
        words = transcription.words if _is_believable(transcription) else []
        placed = [unpacked(word, pieces, speech) for word in words]
        return _Reading(pieces, code, probability >= _SURE_OF_LANGUAGE, placed)

    readings: list[_Reading] = []
    windows = pack_windows(samples, speech)
    while windows:
        fresh = map_in_pool(lambda pieces: read(pieces, language), windows)
        usual = _commonest_language(reading for reading in readings + fresh if reading.is_sure)
        windows = []
        for reading in fresh:
            # A short tail is easily taken for another language, so an unsure window is read again in the clip's.
            if not reading.is_sure and usual not in (None, reading.language):
                reading = read(reading.pieces, usual)
            readings.append(reading)
            if skipped := reading.to_retry():
                windows.append(skipped)
    words = [word for reading in readings for word in reading.words]
    return sorted(words, key=lambda word: word.start), _commonest_language(readings)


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
