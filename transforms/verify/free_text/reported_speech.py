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
_MOST_JUDGED = 5
_SHARE_OF_WORDS_SAID, _SHARE_IF_ENTAILED = 0.5, 0.15
_LONGEST_RUN_UNSAID = 2  # Words. A longer one is something added, such as a motive.
_SAME_WORD = 0.8  # Allows for a word that was misheard, or has another ending.
_CONTRADICTED = 0.5
_SURELY_ENTAILED = 0.9
_NEGATION = re.compile(r"\b(?:not|no|never|nothing|nobody|cannot)\b|n't")
_POINTS_BACK = re.compile(r"(?:it|this|that|these|those|them|him|her|one)\b\W*")  # As in "welcomes it".
_TOPIC = re.compile(r"(?:about|how|what|where|when|why|who|whether|if|for|to)\b")
# Where these are the reporter's and not the speaker's, they claim an order that is not checked here.
_ORDER_WORDS = {"before", "after", "then", "until", "while", "first", "later", "earlier", "afterwards", "last", "again"}
_REPORTING_WORDS = stems(
    "whether if would will could can should himself herself themselves own also really very someone something other "
    "it's he'll she'll he's she's they're such some any thing things just all man woman guest host going get"
)
_FIRST_PERSON = {"he": "I", "she": "I", "him": "me", "his": "my", "her": "my", "himself": "myself", "herself": "myself"}


class Report(NamedTuple):
    """`content` is what follows a verb of speech. A `clause` with no such verb may yet tell what is said."""

    clause: str
    content: str | None = None
    is_asked: bool = False
    is_quoted: bool = False

    @property
    def words(self) -> str:
        return self.content or self.clause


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


def lines_reported(report: Report, lines: Sequence[Evidence], judge: Judge, threshold: float) -> list[Evidence]:
    """For each speaker who says it, the passage that bears the report out best."""
    if not report.is_quoted and _POINTS_BACK.fullmatch(report.words):
        return []
    if exact := [line for line in lines if contains(line.quote or "", report.words)]:
        return exact
    wanted = [stem for word in plain_words(report.words) for stem in stems(word) - _REPORTING_WORDS]
    passages = [_passage(run, wanted) for run in _runs(lines)] if wanted else []
    passages = [passage for passage in passages if passage.share >= _SHARE_IF_ENTAILED and _may_be(passage, report)]
    passages.sort(key=lambda passage: (-passage.share, len(passage.lines)))
    found: dict[str | None, _Passage] = {}
    for passage in passages[:_MOST_JUDGED]:
        person = passage.lines[0].person
        is_as_good = all(passage.share >= other.share for other in found.values())
        if person not in found and is_as_good and _bears_out(passage, report, judge, threshold):
            found[person] = passage
    return [line for passage in found.values() for line in _telling_lines(passage, wanted)]


def _runs(lines: Sequence[Evidence]) -> list[Sequence[Evidence]]:
    counts = range(1, _MOST_LINES_JOINED + 1)
    runs = [lines[at : at + count] for count in counts for at in range(len(lines) - count + 1)]
    return [run for run in runs if len({line.person for line in run}) == 1]


def _passage(lines: Sequence[Evidence], wanted: Sequence[str]) -> _Passage:
    text = " ".join(line.quote or "" for line in lines)
    said = stems(text)
    return _Passage(lines, text, [_is_among(word, said) for word in wanted])


def _telling_lines(passage: _Passage, wanted: Sequence[str]) -> list[Evidence]:
    """A line that is only context must not give the report its time."""
    return [line for line in passage.lines if _passage([line], wanted).share]


def _is_among(word: str, said: Collection[str]) -> bool:
    return word in said or any(SequenceMatcher(None, word, other).ratio() >= _SAME_WORD for other in said)


def _may_be(passage: _Passage, report: Report) -> bool:
    if _ORDER_WORDS & set(plain_words(report.words)) - set(plain_words(passage.text)):
        return False
    if _NEGATION.search(report.words) and not _NEGATION.search(passage.text.lower()):
        return False
    is_request = report.words.startswith(("to ", "for "))
    return not report.is_asked or is_request or any(is_question(line.quote or "") for line in passage.lines)


def _bears_out(passage: _Passage, report: Report, judge: Judge, threshold: float) -> bool:
    if report.content and _TOPIC.match(report.content) and passage.has_the_words:
        return True
    if report.content and not _TOPIC.match(report.content):
        as_spoken = report.content if report.is_quoted else _in_first_person(report.content)
        ((entailment, contradiction),) = judge([passage.text], [f"{as_spoken}."])
        if entailment >= threshold or (passage.has_the_words and contradiction < _CONTRADICTED):
            return True
    clause = f"is {report.clause}" if re.match(r"\w+ing\b", report.clause) else report.clause
    ((entailment, _),) = judge([f'The speaker says: "{passage.text}"'], [f"The speaker {clause}."])
    return bool(entailment >= _SURELY_ENTAILED)


def _in_first_person(report: str) -> str:
    return " ".join(_FIRST_PERSON.get(word, word) for word in report.split())
