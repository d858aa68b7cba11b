"""Which subtitles a clip takes its words from. Whisper reads its first window, to tell if they fit what is said."""

import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gift.runtime.text import plain_words, seconds, stretch
from gift.schemas.types import Span, Timed, Word
from gift.transforms.elements import Subtitles
from gift.transforms.engine.notices import NoticeKind
from gift.transforms.networks.whisper import Whisper
from gift.transforms.transcribe.captions import choose_track, language_code, subtitle_words
from gift.transforms.transcribe.levelling import Speech
from gift.transforms.transcribe.readings import Window, read_windows
from gift.transforms.transcribe.windows import pack_windows

_SURE_OF_LANGUAGE = 0.7
_RUN = 3  # Words.
_FEWEST_RUNS, _LEAST_SHARE_OF_RUNS = 3, 0.2
_MOST_OFFSET, _OUTSIDE_ITS_LINE, _LEAST_SHARE_OUTSIDE = 1.0, 0.3, 0.2
_FEWEST_TO_JUDGE_BY, _SURE_OF_WORDS = 12, 0.8
_SEARCHED_SECONDS = 1800  # On each side of the clip.


class Choice(NamedTuple):
    track: Subtitles | None
    language: str | None
    notices: list[tuple[NoticeKind, str]]


def choose_subtitles(
    tracks: Sequence[Subtitles], clip: Timed, speech: Speech, whisper: Whisper, language: str | None
) -> Choice:
    heard: list[Word] = []
    if speech.spans:
        (reading,) = read_windows(whisper, [Window(0, pack_windows(*speech)[0], language)], [speech])
        language = reading.language if reading.sureness > _SURE_OF_LANGUAGE else None
        heard = [
            Word(clip.start + own.start, clip.start + own.end, own.text, None, own.confidence) for own in reading.words
        ]
    during = stretch(clip.start, clip.end)
    if (track := choose_track(tracks, language)) is None:
        tags = ", ".join(sorted({str(own.language) for own in tracks}))
        return Choice(None, None, [("ignored", f"its subtitles ({tags}) are a translation of its speech ({language})")])
    if lateness := subtitle_lateness(track, heard):
        late = f"{seconds(abs(lateness))} {'late' if lateness > 0 else 'early'}"
        return Choice(None, None, [("ignored", f"its subtitles are {late} {during}, so Whisper's words are used")])
    notices: list[tuple[NoticeKind, str]] = []
    if _is_other_text(track, heard):
        advice = "they are used as given, and transcribe.subtitles=false sets them aside"
        notices.append(("guessed", f"its subtitles do not say what is heard {during}; {advice}"))
    return Choice(track, language or language_code(track.language), notices)


def subtitle_lateness(track: Subtitles, heard: Sequence[Word]) -> float | None:
    """Seconds, where the heard words are in the subtitles at another time."""
    matches = list(_matches(track, heard))
    if len(matches) < max(_FEWEST_RUNS, _LEAST_SHARE_OF_RUNS * len(heard)):
        return None
    lateness = statistics.median(written.start - said.start for said, written in matches)
    # Within a long line, a word's time is an estimate. Only one that is heard outside its line shows a fault.
    lines = [max(track.lines, key=written.overlap) for _, written in matches]
    outside = sum(line.overlap(said) < -_OUTSIDE_ITS_LINE for line, (said, _) in zip(lines, matches, strict=True))
    return lateness if abs(lateness) > _MOST_OFFSET and outside >= _LEAST_SHARE_OUTSIDE * len(matches) else None


def _is_other_text(track: Subtitles, heard: Sequence[Word]) -> bool:
    if len(heard) < _FEWEST_TO_JUDGE_BY or statistics.mean(word.confidence or 0 for word in heard) < _SURE_OF_WORDS:
        return False
    return not any(_matches(track, heard))


def _matches(track: Subtitles, heard: Sequence[Word]) -> Iterator[tuple[Word, Word]]:
    """Each heard word that opens a run of words which the subtitles have too, with its nearest like there."""
    if not heard:
        return
    written = defaultdict(list)
    searched = Span(heard[0].start - _SEARCHED_SECONDS, heard[-1].end + _SEARCHED_SECONDS)
    for run, word in _runs(subtitle_words(track, searched)):
        written[run].append(word)
    yield from ((word, max(written[run], key=word.overlap)) for run, word in _runs(heard) if run in written)


def _runs(words: Sequence[Word]) -> Iterator[tuple[tuple[str, ...], Word]]:
    plain = [(text, word) for word in words for text in plain_words(word.text)]
    for at in range(len(plain) - _RUN + 1):
        yield tuple(text for text, _ in plain[at : at + _RUN]), plain[at][1]
