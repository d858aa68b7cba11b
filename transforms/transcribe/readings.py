"""One pass of Whisper over windows of speech."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gift.schemas.types import Span, Word
from gift.transforms.networks.whisper import Transcription, Whisper
from gift.transforms.transcribe.levelling import Speech
from gift.transforms.transcribe.windows import unpacked, window_sound

_STUCK_MARK = re.compile(r"([^\w\s.!?*-])\1{3}")  # A loop within one word, on a vowel sign or the like.
_LIKELY_NO_SPEECH = 0.6
_LEAST_LOG_PROBABILITY, _LEAST_IF_NO_SPEECH = -1.2, -0.7


class Window(NamedTuple):
    """`language` is None where it is to be detected."""

    clip: int
    pieces: list[Span]
    language: str | None


class Reading(NamedTuple):
    """`is_too_much` where the text ran out of tokens or repeats itself: a loop, or a line really said again."""

    window: Window
    language: str
    sureness: float
    words: list[Word]
    is_too_much: bool

    def words_in(self, span: Span) -> list[Word]:
        return [word for word in self.words if span.overlap(word) > 0]


def read_windows(whisper: Whisper, windows: Sequence[Window], clips: Sequence[Speech]) -> list[Reading]:
    sounds = [window_sound(clips[window.clip].samples, window.pieces) for window in windows]
    readings = {}
    for batch in whisper.batches(sounds):
        encoded = whisper.encode([sounds[at] for at in batch])
        given, heard = [windows[at].language for at in batch], whisper.spoken_languages(encoded)
        languages = [(code, 1.0) if code else detected for code, detected in zip(given, heard, strict=True)]
        transcriptions = whisper.transcribe(encoded, [code for code, _ in languages])
        del encoded  # Hundreds of megabytes, which the next batch needs.
        for at, (code, sureness), text in zip(batch, languages, transcriptions, strict=True):
            clip, pieces, _ = windows[at]
            believed = text.words if _is_believable(text) else []
            words = [unpacked(word, pieces, clips[clip].spans) for word in believed]
            readings[at] = Reading(windows[at], code, sureness, words, text.is_cut or text.repeats)
    return [readings[at] for at in range(len(windows))]


def _is_believable(transcription: Transcription) -> bool:
    """Whisper invents text where there is none; it then is unsure, or never ends."""
    floor = _LEAST_IF_NO_SPEECH if transcription.no_speech > _LIKELY_NO_SPEECH else _LEAST_LOG_PROBABILITY
    text = " ".join(word.text for word in transcription.words)
    has_words = any(sign.isalnum() for sign in text) and not _STUCK_MARK.search(text)
    return has_words and not transcription.is_cut and transcription.log_probability > floor
