"""Words from subtitles."""

from collections.abc import Sequence

from gift.runtime.text import split_words
from gift.schemas.types import Timed, Word
from gift.transforms.elements import Subtitles


def language_code(tag: str | None) -> str | None:
    """`en` from `eng` or `en-US`; None where the tag says nothing."""
    import langcodes  # A run with nothing to do should not wait for its tables.

    known = tag and langcodes.tag_is_valid(tag := tag.removesuffix("-orig"))
    return langcodes.Language.get(tag).prefer_macrolanguage().language if tag and known else None


def choose_track(tracks: Sequence[Subtitles], spoken: str | None) -> Subtitles | None:
    """Subtitles in another language are a translation, and nobody said those words."""
    matching = [track for track in tracks if language_code(track.language) == spoken]
    untagged = [track for track in tracks if spoken is None or language_code(track.language) is None]
    return next(iter(matching + untagged), None)


def subtitle_words(track: Subtitles, clip: Timed) -> list[Word]:
    """A cue's time is shared among its words by their length. A word belongs to the clip that holds its middle."""
    words = []
    for cue in track.lines:
        texts = split_words(cue.text)
        # A cue may linger on screen long after its words.
        step, at = min(cue.seconds / sum(len(text) + 1 for text in texts), 0.25), cue.start
        for text in texts:
            start, at = at, at + step * (len(text) + 1)
            if clip.start <= (start + at) / 2 < clip.end:
                words.append(Word(max(start, clip.start), min(at, clip.end), text))
    return words
