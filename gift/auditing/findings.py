"""Runs the blind predictors, then measures label balance, repetition and leaks between splits."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from gift.auditing import predictors
from gift.auditing.items import Item
from gift.runtime.hashing import fraction
from gift.runtime.statistics import Estimate, proportion
from gift.runtime.text import plain_words
from gift.transforms.wording.terms import unquoted


class Blind(Struct, frozen=True):
    predictor: str
    accuracy: Estimate
    chance: float

    @property
    def finds_shortcut(self) -> bool:
        """Below chance counts too: one who knows it picks what this predictor would not."""
        return not self.accuracy.low <= self.chance <= self.accuracy.high


class Commonest(Struct, frozen=True):
    """The commonest value within a group, and its share of the group."""

    group: str
    count: int
    value: str
    share: float


class Audit(Struct, frozen=True):
    questions: int
    multiple_choice: int
    blind: list[Blind]
    balance: list[Commonest]
    repetition: list[Commonest]
    videos_in_two_splits: int
    questions_in_two_splits: int
    unreadable_rows: list[str] = []

    def blind_rows(self) -> list[tuple[str, str, str, str]]:
        return [(b.predictor, f"{b.accuracy.value:.1%}", b.accuracy.interval(), f"{b.chance:.1%}") for b in self.blind]


def audit_items(
    items: Sequence[Item], training: Sequence[Item] = (), language_model: str | None = None, model_limit: int = 300
) -> tuple[Audit, list[Item]]:
    """The findings, and the multiple-choice questions that no blind predictor answered."""
    choices = [item for item in items if item.options and item.answer_index is not None]
    fitting = [item for item in training if item.options and item.answer_index is not None]
    choices.sort(
        key=lambda item: fraction(item.group or item.video or item.question)
    )  # So that the first few are a fair sample.
    scored = {
        "longest option": predictors.longest_option(choices),
        "overlap with the question": predictors.question_overlap(choices),
        "trained text-only model": predictors.text_model(choices, fitting) if choices else None,
        "language model": predictors.language_model(choices[:model_limit], language_model)
        if language_model and choices
        else None,
    }
    blind, answered = [], np.zeros(len(choices), bool)
    for name, scores in scored.items():
        if scores:
            credits = np.array([predictors.credit(row, item) for row, item in zip(scores, choices, strict=False)])
            chance = float(np.mean([1 / len(row) for row in scores]))
            blind.append(Blind(name, proportion(float(credits.sum()), len(credits)), chance))
            answered[: len(credits)] |= credits == 1
    everything = [*items, *training]
    findings = Audit(
        questions=len(items),
        multiple_choice=len(choices),
        blind=blind,
        balance=_commonest(
            [(item.task, item.label) for item in items if item.label]
            + [("position of the right option", str(item.answer_index)) for item in choices]
        ),
        repetition=_commonest([(item.task.partition(":")[0], wording(item.answer)) for item in items if item.answer]),
        videos_in_two_splits=_straddling([(item.video, item.split) for item in everything if item.video]),
        questions_in_two_splits=_straddling(
            [
                (" ".join(plain_words(f"{item.question} {item.answer}")), item.split)
                for item in everything
                if item.answer
            ]
        ),
    )
    return findings, [item for item, solved in zip(choices, answered, strict=True) if not solved]


def wording(response: str) -> str:
    """A response with its times and quotes set aside."""
    return " ".join(re.sub(r"\d+(?:\.\d+)?", "#", unquoted(response)).split())


def _commonest(pairs: Sequence[tuple[str, str]]) -> list[Commonest]:
    groups: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for group, value in sorted(pairs):
        groups[group][value] += 1
    tops = ((group, counts.total(), *counts.most_common(1)[0]) for group, counts in groups.items())
    return [Commonest(group, total, value, count / total) for group, total, value, count in tops]


def _straddling(pairs: Sequence[tuple[str, str | None]]) -> int:
    return sum(splits > 1 for splits in Counter(key for key, split in set(pairs) if split).values())
