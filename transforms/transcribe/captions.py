"""Words and speaker marks from subtitles."""

import itertools
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from gift.runtime.text import split_words
from gift.schemas.types import Timed, Word
from gift.transforms.elements import GivenTurn, SubtitleLine, Subtitles

_MOST_SECONDS_A_CHARACTER = 0.25  # A line may linger on screen long after its words.
_LEAST_SECONDS_A_CHARACTER = 0.035
_AS_WHISPER_HAS_IT: dict[str | None, str] = {"fil": "tl", "nb": "no", "jv": "jw"}
_WRITTEN_ALIKE: dict[str | None, str] = {"yue": "zh", "nn": "no"}


def language_code(tag: str | None) -> str | None:
    """`en` from `eng` or `en-US`; None where the tag says nothing."""
    import langcodes  # A run with nothing to do should not wait for its tables.

    tag = (tag or "").removesuffix("-orig")
    if not tag or not langcodes.tag_is_valid(tag):
        return None
    code = langcodes.Language.get(tag).prefer_macrolanguage().language
    return _AS_WHISPER_HAS_IT.get(code, code)


def choose_track(tracks: Sequence[Subtitles], spoken: str | None) -> Subtitles | None:
    """Subtitles in another language are a translation, and nobody said those words."""
    matching = [track for track in tracks if _written_as(track.language) == _written_as(spoken)]
    untagged = [track for track in tracks if spoken is None or language_code(track.language) is None]
    return next(iter(matching + untagged), None)


def subtitle_words(track: Subtitles, clip: Timed) -> list[Word]:
    words = (word for line in _as_spoken(track.lines) for word in _line_words(line, clip))
    return sorted(words, key=lambda word: word.start)


def subtitle_marks(track: Subtitles, clip: Timed) -> list[GivenTurn]:
    """Each speaker mark, over the times that `subtitle_words` gives its words in this clip."""
    marks: dict[int, GivenTurn] = {}
    for line in _as_spoken(track.lines):
        if line.mark is not None and (words := _line_words(line, clip)):
            start, end = round(words[0].start, 3), round(words[-1].end, 3)
            so_far = marks.get(line.mark, GivenTurn(start, end, line.speaker))
            marks[line.mark] = GivenTurn(so_far.start, max(so_far.end, end), line.speaker)
    return list(marks.values())


def _written_as(tag: str | None) -> str | None:
    code = language_code(tag)
    return _WRITTEN_ALIKE.get(code, code)


def _as_spoken(lines: Sequence[SubtitleLine]) -> Iterator[SubtitleLine]:
    """A line that stays on screen under the next was said before that began, if it could be said in that time."""
    for line, following in itertools.zip_longest(lines, lines[1:]):
        is_cut_short = following and line.start + _LEAST_SECONDS_A_CHARACTER * len(line.text) <= following.start
        yield replace(line, end=min(line.end, following.start)) if is_cut_short else line


def _line_words(line: SubtitleLine, clip: Timed) -> list[Word]:
    """A line's time is shared among its words by their length. A word belongs to the clip that holds its middle."""
    texts = split_words(line.text)
    characters = sum(len(text) + 1 for text in texts)
    step = min(line.seconds / characters, _MOST_SECONDS_A_CHARACTER)
    words = []
    end = line.start
    for text in texts:
        start, end = end, end + step * (len(text) + 1)
        if clip.start <= (start + end) / 2 < clip.end:
            words.append(Word(max(start, clip.start), min(end, clip.end), text))
    return words
