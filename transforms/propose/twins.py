"""A model's "who" questions become twins. It writes no wrong options: from those, a reader can tell the right one."""

from collections import Counter
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from gift.transforms.elements import Question
from gift.transforms.questions.clip_twins import IN_ITS_CLIP


def with_twin_keys(questions: Sequence[Question], passes: Callable[[Question], bool], clip_id: str) -> list[Question]:
    """Each person's first question that passes joins the first group, their second the second, and so on."""
    asked = Counter[str | None]()
    keyed = []
    for question in questions:
        key = None
        if question.twin_key == IN_ITS_CLIP and passes(question):
            asked[question.answer] += 1
            key = f"{clip_id} who {asked[question.answer]}"
        keyed.append(replace(question, twin_key=key) if question.twin_key == IN_ITS_CLIP else question)
    return keyed
