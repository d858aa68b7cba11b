"""Groups words into utterances."""

import re
from collections.abc import Sequence

import numpy as np

from gift.runtime.lines import group_into_lines
from gift.runtime.text import join_words
from gift.schemas.types import Word
from gift.transforms.elements import Utterance

# Seconds. A long utterance ends at its next clause.
_LONG, _LONGEST = 7.0, 14.0
_CLAUSE_PAUSE = 0.15
_SENTENCE_END = re.compile(r"(?<!\bMr)(?<!\bMrs)(?<!\bMs)(?<!\bDr)(?<!\.\w)[.!?。！？।؟۔။][\"')”]*$")


def group_utterances(words: Sequence[Word]) -> list[list[Word]]:
    return group_into_lines(words, ends_sentence=ends_sentence, is_full=_is_too_long)


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text))


def _is_too_long(line: Sequence[Word], word: Word) -> bool:
    last, length = line[-1], word.end - line[0].start
    at_clause = last.text.endswith((",", ";", "，")) or word.start - last.end > _CLAUSE_PAUSE
    return (length > _LONG and at_clause) or length > _LONGEST


def as_utterance(words: Sequence[Word]) -> Utterance:
    confidences = [word.confidence for word in words if word.confidence is not None]
    confidence = round(float(np.mean(confidences)), 3) if confidences else None
    text = join_words(word.text for word in words)
    return Utterance(words[0].start, words[-1].end, text, words[0].speaker, confidence, len(words), words[0].person)
