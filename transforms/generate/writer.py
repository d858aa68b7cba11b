"""What every writer is given and gives back."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from gift.schemas.types import Evidence, Reaction, Step
from gift.transforms.elements import Question
from gift.transforms.wording.references import References
from gift.transforms.wording.statements import listed, sentence
from gift.transforms.wording.terms import sentences_of


class Brief(NamedTuple):
    clip_id: str
    question: Question
    evidence: list[Evidence]
    frames: list[bytes]
    is_timed: bool
    references: References
    source_id: str

    def who(self, item: Evidence) -> str:
        return self.references.subject(item)


class Draft(NamedTuple):
    response: str
    reactions: list[Reaction] | None = None
    answer: str | None = None
    steps: list[Step] | None = None


class Declined(NamedTuple):
    """A writer's reason for giving no text. Nothing stands in for it."""

    reason: str
    is_passing: bool = False  # Then the next run asks again.


class Writer(Protocol):
    def write(self, briefs: Sequence[Brief]) -> list[Draft | Declined]: ...


def shows_picture(question: Question) -> bool:
    return "video" in question.modalities or "image" in question.modalities


def reasoned(answer: str | None, steps: Sequence[Step]) -> Draft:
    """The one layout of a response: the short answer, and then its steps."""
    parts = [*([sentence(answer)] if answer else []), *(step.text for step in steps)]
    return Draft(" ".join(parts), answer=answer, steps=list(steps))


def free_steps(text: str, *, inferred: bool = False) -> list[Step]:
    """A model's sentences. The verifier finds their claims."""
    return [Step(sentence(part), [], "unverified", inferred) for part in sentences_of(text)]


def reacted(reactions: Sequence[Reaction]) -> Draft:
    lines = (sentence(f"{r.view} might feel {r.emotion}: {r.reason}") for r in reactions)
    steps = [Step(line, [], "unverified", inferred=True) for line in lines]
    answer = sentence(listed([reaction.emotion for reaction in reactions])) if reactions else None
    return Draft(" ".join(step.text for step in steps), list(reactions), answer, steps)
