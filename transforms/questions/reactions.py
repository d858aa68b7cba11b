"""Moments at which different people are seen to show different things."""

from collections.abc import Iterator

from gift.schemas.tasks import Task
from gift.schemas.types import Evidence, Timed
from gift.transforms.elements import Question
from gift.transforms.questions.facts import Facts
from gift.transforms.wording.references import identity

_BRIEFEST_MOMENT_SECONDS = 0.7


def moments(facts: Facts) -> Iterator[Question]:
    if facts.media == "image":
        if _differ(faces := facts.expressions):
            wordings = ["What does each person in this picture show, and how?", "How do the people here differ?"]
            yield _moment(facts, wordings, faces, [])
        return
    for remark in facts.remarks:
        if remark.seconds >= _BRIEFEST_MOMENT_SECONDS and _differ(faces := _faces_during(facts, remark)):
            quote = facts.quote(remark)
            wordings = [
                f"What does each person show at the words {quote}, and how?",
                f"Give each person's reaction to the moment when {quote} is said, with what shows it.",
                f"How do the people in view differ at the words {quote}?",
            ]
            yield _moment(facts, wordings, faces, [remark])


def _faces_during(facts: Facts, span: Timed) -> list[Evidence]:
    return [face for person in facts.staging.in_view(span) if (face := facts.only_expression(span, person))]


def _differ(faces: list[Evidence]) -> bool:
    return len(set(map(identity, faces))) > 1 and len({face.label for face in faces}) > 1


def _moment(facts: Facts, wordings: list[str], faces: list[Evidence], heard: list[Evidence]) -> Question:
    cited = [*faces, *heard, *(cue for face in faces for cue in facts.cues_of(face))]
    label = " and ".join(sorted({face.label for face in faces}))
    return facts.question("reactions", Task.MOMENT, wordings, cited, label=label, target=(heard or faces)[0])
