"""People's questions that a model is to explain: imported ones, and one for each of a corpus's sarcasm labels."""

from collections.abc import Iterator, Sequence

from gift.schemas.cues import Cue
from gift.schemas.tasks import Task
from gift.transforms.elements import Annotation, Question
from gift.transforms.questions.facts import Facts

_IS_IT_SARCASM = "Is the speaker being sarcastic?"
_ANSWERS = {"sarcastic": "Yes, it is sarcastic.", "not sarcastic": "No, it is not sarcastic."}


def given_questions(asked: Sequence[Question], facts: Facts) -> list[Question]:
    imported = [question for question in asked if question.annotation and question.annotation.question]
    return [*imported, *_on_sarcasm(facts)]


def _on_sarcasm(facts: Facts) -> Iterator[Question]:
    for label in facts.of("scene", Cue.SARCASM):
        if answer := _ANSWERS.get(label.label):
            rated = Annotation(
                media="", origin=label.origin, licence=label.licence, question=_IS_IT_SARCASM, answer=answer
            )
            yield facts.question(
                "joint",
                Task.SARCASM,
                [_IS_IT_SARCASM],
                [label],
                answer=answer,
                label=label.label,
                modalities=facts.inputs_for(facts.evidence),
                annotation=rated,
            )
