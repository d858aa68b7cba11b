"""Finds the lines that a report of speech, such as "asks where to eat", is about."""

import itertools
import re
from collections.abc import Callable, Collection, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from gift.runtime.text import plain_words
from gift.schemas.types import Evidence
from gift.transforms.wording.acts import is_question
from gift.transforms.wording.terms import contains, stems

Judge = Callable[[Sequence[str], Sequence[str]], np.ndarray]  # Premises and hypotheses to [pairs, 2].
_MOST_LINES_JOINED = 3
_MOST_JUDGED = 4
_SHARE_OF_WORDS_SAID, _SHARE_IF_ENTAILED = 0.5, 0.2
_LONGEST_RUN_UNSAID = 2  # Words. A longer one is something added, such as a motive.
_SAME_WORD = 0.8  # Allows for a word that was misheard, or has another ending.
_CONTRADICTED = 0.5
_NEGATION = re.compile(r"\b(?:not|no|never|nothing|nobody|cannot)\b|n't")
_TOPIC = re.compile(r"(?:about|how|what|where|when|why|who|whether|if|for|to)\b")
# Where these are the reporter's and not the speaker's, they claim an order that is not checked here.
_ORDER_WORDS = {"before", "after", "then", "until", "while", "first", "later", "earlier", "afterwards", "last", "again"}
_REPORTING_WORDS = stems(
    "whether if would will could can should himself herself themselves own also really very someone something other "
    "it's he'll she'll he's she's they're such some any thing things just all"
)
_FIRST_PERSON = {"he": "I", "she": "I", "him": "me", "his": "my", "her": "my", "himself": "myself", "herself": "myself"}


class _Passage(NamedTuple):
    lines: Sequence[Evidence]
    text: str
    is_said: list[bool]  # For each of the report's content words.

    @property
    def share(self) -> float:
        return sum(self.is_said) / len(self.is_said)

    @property
    def has_the_words(self) -> bool:
        unsaid = [len(list(run)) for is_said, run in itertools.groupby(self.is_said) if not is_said]
        return self.share >= _SHARE_OF_WORDS_SAID and max(unsaid, default=0) <= _LONGEST_RUN_UNSAID


def lines_reported(
    report: str, lines: Sequence[Evidence], judge: Judge, threshold: float, *, is_asked: bool
) -> list[Evidence]:
    """The passage that bears the report out best, whoever says it. Empty if none does."""
    if exact := [line for line in lines if contains(line.quote or "", report)]:
        return exact
    wanted = [stem for word in plain_words(report) for stem in stems(word) - _REPORTING_WORDS]
    passages = [_passage(run, wanted) for run in _runs(lines)] if wanted else []
    passages = [passage for passage in passages if _may_be(passage, report, is_asked=is_asked)]
    passages.sort(key=lambda passage: (-passage.share, len(passage.lines)))
    for best in passages[:_MOST_JUDGED]:
        if best.share >= _SHARE_IF_ENTAILED and _bears_out(best, report, judge, threshold):
            return list(best.lines)
    return []


def _runs(lines: Sequence[Evidence]) -> list[Sequence[Evidence]]:
    counts = range(1, _MOST_LINES_JOINED + 1)
    runs = [lines[at : at + count] for count in counts for at in range(len(lines) - count + 1)]
    return [run for run in runs if len({line.person for line in run}) == 1]


def _passage(lines: Sequence[Evidence], wanted: Sequence[str]) -> _Passage:
    text = " ".join(line.quote or "" for line in lines)
    said = stems(text)
    return _Passage(lines, text, [_is_among(word, said) for word in wanted])


def _is_among(word: str, said: Collection[str]) -> bool:
    return word in said or any(SequenceMatcher(None, word, other).ratio() >= _SAME_WORD for other in said)


def _may_be(passage: _Passage, report: str, *, is_asked: bool) -> bool:
    if _ORDER_WORDS & set(plain_words(report)) - set(plain_words(passage.text)):
        return False
    is_request = report.startswith(("to ", "for "))
    return not is_asked or is_request or any(is_question(line.quote or "") for line in passage.lines)


def _bears_out(passage: _Passage, report: str, judge: Judge, threshold: float) -> bool:
    if _NEGATION.search(report) and not _NEGATION.search(passage.text.lower()):
        return False
    if _TOPIC.match(report):
        return passage.has_the_words
    as_spoken = " ".join(_FIRST_PERSON.get(word, word) for word in report.split())
    ((entailment, contradiction),) = judge([passage.text], [f"{as_spoken}."])
    return bool(entailment >= threshold or (passage.has_the_words and contradiction < _CONTRADICTED))
