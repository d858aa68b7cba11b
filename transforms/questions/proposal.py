"""What a proposer is, and what it gives."""

from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from gift.schemas.types import Claim, Evidence, Timed
from gift.transforms.elements import Ground

if TYPE_CHECKING:
    from gift.transforms.questions.facts import Facts

Grounds = list[Evidence | Claim | Ground]


class Proposal(NamedTuple):
    """A question, its short answer, and what that rests on. Each of `grounds` becomes a step.

    Proposals of one clip and task with `has_twins` become each other's options, where their labels differ and neither
    is among the other's `may_also_be`. Those with one `asked_elsewhere` key do so across clips.
    """

    question: str | Sequence[str]  # One of several wordings is drawn.
    answer: str
    grounds: Sequence[Evidence | Claim | Ground]
    label: str | None = None
    has_twins: bool = False
    may_also_be: Collection[str] = ()
    asked_elsewhere: str | None = None
    target: Timed | None = None


class Proposer:
    """Give it a `task`, and yield Proposals from `propose`. They become `joint` records, verified like any other."""

    task: str

    def propose(self, scene: "Facts") -> Iterable[Proposal]:
        raise NotImplementedError
