"""What every writer is given and gives back."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from gift.schemas.types import Evidence, Reaction
from gift.transforms.elements import Question
from gift.transforms.wording.references import References
from gift.transforms.wording.statements import sentence


class Brief(NamedTuple):
    """`folder` is where a writer may cache what belongs to this source."""

    clip_id: str
    question: Question
    evidence: list[Evidence]
    frames: list[bytes]
    is_timed: bool
    references: References
    folder: str

    def who(self, item: Evidence) -> str:
        return self.references.subject(item)


class Draft(NamedTuple):
    response: str
    reactions: list[Reaction] | None = None


class Declined(NamedTuple):
    """A writer's reason for giving no text. Nothing stands in for it."""

    reason: str


class Writer(Protocol):
    def write(self, briefs: Sequence[Brief]) -> list[Draft | Declined]: ...


def shows_picture(question: Question) -> bool:
    return "video" in question.modalities or "image" in question.modalities


def reasoned(answer: str | None, observed: str | None, inferred: str | None) -> Draft:
    """The one layout of an answer with reasons: what is observed stands apart from what is inferred."""
    parts = [
        answer and sentence(answer),
        observed and f"Observed: {observed}",
        inferred and f"Inferred: {inferred}",
    ]
    return Draft(" ".join(part for part in parts if part))


def reacted(reactions: Sequence[Reaction]) -> Draft:
    lines = (sentence(f"{r.view} might feel {r.emotion}: {r.reason}") for r in reactions)
    return Draft(" ".join(lines), list(reactions))
