"""Words that pick a person out by ear."""

from collections.abc import Sequence

from gift.runtime.text import join_words, plain_words, quoted, seconds
from gift.schemas.types import Turn, Word
from gift.transforms.transcribe.utterances import ends_sentence

_FEWEST_WORDS, _MOST_WORDS = 3, 7
_QUOTABLE = 0.6  # Whisper's probability for each word.
_CLEAR_OPENING_SECONDS = 1.0


def voice_reference(person: str, turns: Sequence[Turn], words: Sequence[Word]) -> str | None:
    own = [turn for turn in turns if turn.person == person]
    if not own:
        return None
    if len(own) == len(turns):
        return "the speaker"
    if turns[0] is own[0] and own[0].seconds >= _CLEAR_OPENING_SECONDS and not own[0].overlaps:
        return "the person who speaks first"
    return by_line(person, words) or by_time(own)


def by_line(person: str, words: Sequence[Word]) -> str | None:
    """Something that they say and nobody else does: a whole short sentence, or else the start of one."""
    said_by_others = " ".join(plain_words(join_words(word.text for word in words if word.person != person)))
    openings = [sentence[:_MOST_WORDS] for sentence in _sentences(person, words) if len(sentence) >= _FEWEST_WORDS]
    for opening in sorted(openings, key=lambda opening: not ends_sentence(opening[-1].text)):
        text = join_words(word.text for word in opening).rstrip(".,;:。，")
        is_heard_well = all(word.confidence is None or word.confidence >= _QUOTABLE for word in opening)
        if is_heard_well and " ".join(plain_words(text)) not in said_by_others:
            return f"the person who says {quoted(text)}"
    return None


def by_time(own: Sequence[Turn]) -> str | None:
    longest = max((turn for turn in own if not turn.overlaps), key=lambda turn: turn.seconds, default=None)
    return f"the person who is heard at {seconds((longest.start + longest.end) / 2)}" if longest else None


def _sentences(person: str, words: Sequence[Word]) -> list[list[Word]]:
    sentences: list[list[Word]] = []
    for previous, word in zip([None, *words], words, strict=False):
        if word.person != person:
            continue
        if previous is None or previous.person != person or ends_sentence(previous.text):
            sentences.append([])
        sentences[-1].append(word)
    return sentences
