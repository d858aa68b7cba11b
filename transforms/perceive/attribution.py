"""Words belong to whoever their voice was tied to."""

from collections.abc import Sequence

from msgspec.structs import replace

from gift.schemas.cues import Cue
from gift.schemas.types import Evidence


def with_words_attributed(evidence: Sequence[Evidence]) -> list[Evidence]:
    turns = [item for item in evidence if item.cue == Cue.TURN]
    return [_attributed(item, turns) if item.modality == "words" else item for item in evidence]


def _attributed(words: Evidence, turns: Sequence[Evidence]) -> Evidence:
    for turn in turns:
        if (turn.start, turn.end) == (words.start, words.end):  # Both are one utterance's times.
            return replace(words, person=turn.person, place=turn.place)
    return words
