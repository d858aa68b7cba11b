"""Sentences that the rules cannot vouch for are held against the evidence by an entailment model."""

import functools
import re
import string
from collections.abc import Callable, Sequence

import numpy as np

from gift.runtime.text import plain_words
from gift.schemas.cues import Cue
from gift.schemas.types import Evidence
from gift.transforms.elements import Question
from gift.transforms.generate.reaction_bank import REACTIONS
from gift.transforms.verify.case import Case
from gift.transforms.wording import phrases, terms
from gift.transforms.wording.references import Mention, identity
from gift.transforms.wording.statements import plain_statement, sentence

Judge = Callable[[Sequence[str], Sequence[str]], np.ndarray]
_DENIAL = re.compile(r"\b(?:not|no|never|nor|without|nobody|nothing)\b|n't")
_STOCK_REASONS = re.compile("|".join(re.escape(why) for views in REACTIONS.values() for _, _, why in views))
_HEDGE = re.compile(r"\b(?:may|might|could|perhaps|possibly|seems?|suggests?)\b")
_HEADING = re.compile(r"^(?:Observed|Inferred): ")
_CONNECTIVES = "observed inferred s the speaker someone person they look with during words and went to a an"


def free_sentences(case: Case, question: Question) -> list[str]:
    """Those with a word or a denial that is in neither the stock phrases nor the evidence."""
    known_words = _stock_words() | {word for item in case.cited for word in _words_of(item)}
    known_sentences = _stock_sentences() | _sentences_of(question)

    def is_free(text: str) -> bool:
        own = _STOCK_REASONS.sub("", terms.unquoted(case.texts[text].text))
        if any(word not in known_words and not word.isdigit() for word in plain_words(own)):
            return True
        states_absence = any(item.cue == Cue.ABSENCE and item.label in own for item in case.cited)
        return bool(_DENIAL.search(own)) and not states_absence

    free = [text for text in case.sentences if _normalised(text) not in known_sentences and is_free(text)]
    return [_with_aliases(text, case) for text in free]


def premise_of(case: Case, question: Question) -> str:
    """The cited evidence and the short answer."""
    statements = [plain_statement(item, case.references.subject(item)) for item in case.cited]
    return _with_aliases(" ".join([*statements, sentence(question.answer or "")]), case)


def unsupported(sentences: Sequence[str], premise: str, judge: Judge, threshold: float) -> tuple[str | None, float]:
    """The first sentence that fails, and the weakest score. A hedged one need only not contradict the evidence."""
    hypotheses = [_HEADING.sub("", text) for text in sentences]
    verdicts = judge([premise] * len(hypotheses), hypotheses)
    scores = [
        1 - contradiction if _HEDGE.search(terms.unquoted(text)) else entailment
        for text, (entailment, contradiction) in zip(hypotheses, verdicts, strict=True)
    ]
    failed = next((text for text, score in zip(hypotheses, scores, strict=True) if score < threshold), None)
    return failed, round(float(min(scores)), 3)


def _with_aliases(text: str, case: Case) -> str:
    """One name for each cited person, whichever of their references a text uses."""
    cited = dict.fromkeys(person for item in case.cited if (person := identity(item)))
    aliases = {person: f"Person {letter}" for person, letter in zip(cited, string.ascii_uppercase, strict=False)}

    def alias(mention: Mention) -> str:
        return next((name for person, name in aliases.items() if person in mention.people), mention.reference)

    return case.references.mask(text, alias).text


def _words_of(item: Evidence) -> list[str]:
    rivals = " ".join(share.label for share in item.distribution)
    return plain_words(f"{item.cue} {item.label} {rivals}")


def _sentences_of(question: Question) -> set[str]:
    texts = [question.answer or "", question.inference or ""]
    return {_normalised(part) for text in texts for part in (text, *text.split("; "))}


@functools.cache
def _stock_words() -> set[str]:
    return {word for text in [*_stock(), _CONNECTIVES] for word in plain_words(text)}


@functools.cache
def _stock_sentences() -> set[str]:
    return {_normalised(text) for text in _stock()}


def _stock() -> list[str]:
    """All that the composer can write."""
    constants = [value for name, value in vars(phrases).items() if name.isupper()]
    return _texts_within([constants, REACTIONS])


def _texts_within(value: object) -> list[str]:
    if isinstance(value, str):
        return [value]
    if isinstance(value, dict):
        return _texts_within(list(value.values()))
    if isinstance(value, list | tuple):
        return [text for part in value for text in _texts_within(part)]
    return []


def _normalised(text: str) -> str:
    return " ".join(word for word in plain_words(text) if word not in ("observed", "inferred"))
