"""Whisper takes one language for a window, and skips or translates whatever is said in another."""

import itertools
import statistics
from collections.abc import Sequence

from gift.schemas.types import Span, Word
from gift.transforms.networks.whisper import Whisper
from gift.transforms.transcribe.levelling import Speech
from gift.transforms.transcribe.readings import Reading, Window
from gift.transforms.transcribe.windows import pack_windows, spans_in, window_sound

_BEYOND_DOUBT, _SURE_OF_A_STRETCH = 0.9, 0.8
_SHORTEST_TO_TELL = 1.5  # Seconds.
_FEWEST_BYTES_A_SECOND = 6  # Half of what slow speech takes, in any script.
_LEAST_CONFIDENCE = 0.6


def windows_by_language(whisper: Whisper, reading: Reading, speech: Speech) -> list[Window]:
    """The window anew, if it holds another language. That costs an encoding, so only a doubtful one is asked."""
    spans = spans_in(reading.window.pieces, speech.spans)
    long = [span for span in spans if span.seconds >= _SHORTEST_TO_TELL]
    if reading.window.language or len(spans) < 2 or len(whisper.languages) == 1:
        return []
    if reading.sureness >= _BEYOND_DOUBT and not any(_is_doubtful(reading.words_in(span), span) for span in long):
        return []
    told = _sure_languages(whisper, long, speech)
    if set(told.values()) <= {reading.language}:
        return []
    windows = []
    for code, run in itertools.groupby(spans, lambda span: told[max(told, key=span.overlap)]):
        windows += [Window(reading.window.clip, pieces, code) for pieces in pack_windows(speech.samples, list(run))]
    return windows


def has_too_few(words: Sequence[Word], span: Span) -> bool:
    return sum(len(word.text.encode()) + 1 for word in words) < _FEWEST_BYTES_A_SECOND * span.seconds


def _is_doubtful(words: Sequence[Word], span: Span) -> bool:
    return has_too_few(words, span) or statistics.mean(word.confidence or 0 for word in words) < _LEAST_CONFIDENCE


def _sure_languages(whisper: Whisper, spans: Sequence[Span], speech: Speech) -> dict[Span, str]:
    sounds = [window_sound(speech.samples, [span]) for span in spans]
    told: dict[Span, str] = {}
    for batch in whisper.batches(sounds):
        heard = whisper.spoken_languages(whisper.encode([sounds[at] for at in batch]))
        told |= {
            spans[at]: code for at, (code, sureness) in zip(batch, heard, strict=True) if sureness >= _SURE_OF_A_STRETCH
        }
    return told
