"""Words from sound, by Whisper. A window whose reading cannot be trusted is read again another way."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gift.schemas.types import Span, Word
from gift.transforms.networks.whisper import Whisper
from gift.transforms.transcribe.language_changes import has_too_few, windows_by_language
from gift.transforms.transcribe.levelling import Speech
from gift.transforms.transcribe.readings import Reading, Window, read_windows
from gift.transforms.transcribe.windows import halves, pack_windows, spans_in

_SURE_OF_LANGUAGE = 0.6
_SECONDS_WORTH_RETRYING = 1
_SECONDS_WORTH_NAMING = 1.5
_MOST_SHARE_SPARSE = 0.3


class Recognised(NamedTuple):
    """Timed from the start of the clip's samples. `wordless` is speech whose words were not made out."""

    words: list[Word]
    language: str | None
    other_languages: list[tuple[str, Span]]
    wordless: list[Span]


def recognise(whisper: Whisper, clips: Sequence[Speech], language: str | None) -> list[Recognised]:
    readings: list[list[Reading]] = [[] for _ in clips]
    windows = [Window(at, pieces, language) for at, clip in enumerate(clips) for pieces in pack_windows(*clip)]
    while windows:
        fresh, windows = read_windows(whisper, windows, clips), []
        for reading in fresh:
            at = reading.window.clip
            of_clip = readings[at] + [other for other in fresh if other.window.clip == at]
            usual = _commonest_language(other for other in of_clip if other.sureness >= _SURE_OF_LANGUAGE)
            if instead := _windows_instead(whisper, reading, clips[at], usual):
                windows += instead
                continue
            readings[at].append(reading)
            if skipped := _skipped_pieces(reading):
                windows.append(Window(at, skipped, language))
    return [_recognised(own, clip) for own, clip in zip(readings, clips, strict=True)]


def _windows_instead(whisper: Whisper, reading: Reading, speech: Speech, usual: str | None) -> list[Window]:
    window = reading.window
    if by_language := windows_by_language(whisper, reading, speech):
        return by_language
    # A short tail is easily taken for another language, so an unsure window is read again in the clip's.
    if reading.sureness < _SURE_OF_LANGUAGE and usual not in (None, reading.language):
        return [window._replace(language=usual)]
    if reading.is_too_much or _is_too_little(reading, speech):
        return [
            Window(window.clip, own, reading.language) for own in halves(speech.samples, window.pieces, speech.spans)
        ]
    return []


def _is_too_little(reading: Reading, speech: Speech) -> bool:
    """Whisper may write a line once, although it is said several times in one piece."""
    spans = spans_in(reading.window.pieces, speech.spans)
    long = [span for span in spans if span.seconds >= _SECONDS_WORTH_NAMING]
    sparse = sum(span.seconds for span in long if has_too_few(reading.words_in(span), span))
    return bool(reading.words) and len(spans) > 1 and sparse > _MOST_SHARE_SPARSE * sum(span.seconds for span in spans)


def _skipped_pieces(reading: Reading) -> list[Span]:
    """Whisper can skip a piece, such as one that repeats another. Those get a window without the rest."""
    pieces = reading.window.pieces
    skipped = [piece for piece in pieces if piece.seconds > _SECONDS_WORTH_RETRYING and not reading.words_in(piece)]
    return skipped if reading.words and len(skipped) < len(pieces) else []


def _recognised(readings: Sequence[Reading], speech: Speech) -> Recognised:
    words = sorted((word for reading in readings for word in reading.words), key=lambda word: word.start)
    language = _commonest_language(readings)
    others = [reading for reading in readings if reading.language != language]
    long = [span for span in speech.spans if span.seconds >= _SECONDS_WORTH_NAMING]
    return Recognised(
        words,
        language,
        [(own.language, piece) for own in others for piece in own.window.pieces if own.words_in(piece)],
        [span for span in long if has_too_few([word for word in words if span.overlap(word) > 0], span)],
    )


def _commonest_language(readings: Iterable[Reading]) -> str | None:
    seconds: defaultdict[str, float] = defaultdict(float)
    for reading in readings:
        if reading.words:
            seconds[reading.language] += sum(piece.seconds for piece in reading.window.pieces)
    return max(seconds, key=seconds.__getitem__, default=None)
