"""Sentences that the rules cannot vouch for are held against the evidence by an entailment model."""

import functools
import re
from collections.abc import Callable, Sequence

import numpy as np

from gift.runtime.text import plain_words
from gift.transforms.elements import Question
from gift.transforms.generate import composer
from gift.transforms.generate.reaction_bank import REACTIONS
from gift.transforms.verify.grounding import Case
from gift.transforms.wording import phrases, terms

Judge = Callable[[Sequence[str], Sequence[str]], np.ndarray]
_DENIAL = re.compile(r"\b(?:not|no|never|nor|without|nobody|nothing)\b|n't")
_STOCK_REASONS = re.compile("|".join(re.escape(why) for views in REACTIONS.values() for _, _, why in views))
_HEDGE = re.compile(r"\b(?:may|might|could|perhaps|possibly|seems?|suggests?)\b")


@functools.cache
def _stock() -> tuple[set[str], set[str]]:
    """The composer's words, and its sentences that hold no slot."""

    def texts(value: object) -> list[str]:
        if isinstance(value, str):
            return [value]
        parts = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ()
        return [text for part in parts for text in texts(part)]

    stock = texts([value for name, value in vars(phrases).items() if name.isupper()] + [REACTIONS, composer.GROUNDS])
    joints = "observed inferred s the speaker someone person they look with during words and went to a an"
    return {word for text in [*stock, joints] for word in plain_words(text)}, {_key(text) for text in stock}


def _key(text: str) -> str:
    return " ".join(word for word in plain_words(text) if word not in ("observed", "inferred"))


def free_sentences(case: Case, question: Question) -> list[str]:
    """Those with a word or a denial that is in neither the stock phrases nor the evidence."""
    words, sentences = _stock()
    asked = {
        _key(part) for text in (question.answer, question.inference) for part in [text or "", *(text or "").split("; ")]
    }
    facts = " ".join(f"{i.cue} {i.label} {i.place} {' '.join(s.label for s in i.distribution)}" for i in case.cited)
    known = words | set(plain_words(facts))
    free = []
    for sentence in case.sentences:
        own = _STOCK_REASONS.sub("", terms.unquoted(sentence))
        absent = any(item.cue == "absence" and item.label in own for item in case.cited)
        novel = any(word not in known and not word.isdigit() for word in plain_words(own))
        if _key(sentence) not in sentences | asked and (novel or (_DENIAL.search(own) and not absent)):
            free.append(sentence)
    return free


def unsupported(sentences: Sequence[str], premise: str, judge: Judge, threshold: float) -> tuple[str | None, float]:
    """The first sentence that fails, and the weakest score. A hedged one need only not contradict the evidence."""
    plain = [re.sub(r"^(?:Observed|Inferred): ", "", sentence) for sentence in sentences]
    verdicts = judge([premise] * len(plain), plain)
    scores = [
        1 - contradiction if _HEDGE.search(terms.unquoted(sentence)) else entailment
        for sentence, (entailment, contradiction) in zip(plain, verdicts, strict=True)
    ]
    failed = next((sentence for sentence, score in zip(plain, scores, strict=True) if score < threshold), None)
    return failed, round(float(min(scores)), 3)
