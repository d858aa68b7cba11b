"""What every joint question comes with."""

from collections.abc import Sequence
from typing import NamedTuple

from gift.schemas.labels import AnswerLabel
from gift.schemas.tasks import Task
from gift.schemas.types import Evidence, Timed
from gift.transforms.elements import Question
from gift.transforms.questions.facts import Facts


class Answer(NamedTuple):
    text: str
    inference: str
    label: str | None = None


def not_shown(text: str, inference: str) -> Answer:
    return Answer(text, inference, AnswerLabel.NOT_SHOWN)


def they_look(expression: Evidence, inference: str) -> Answer:
    return Answer(f"They look {expression.label}.", inference, expression.label)


def joint_question(
    facts: Facts,
    task: Task,
    wordings: Sequence[str],
    cited: Sequence[Evidence],
    answer: Answer,
    *,
    target: Timed | None = None,
    twin_key: str | None = None,
) -> Question:
    return facts.question(
        "joint",
        task,
        wordings,
        cited,
        answer=answer.text,
        inference=answer.inference,
        label=answer.label,
        target=target,
        twin_key=twin_key,
    )
