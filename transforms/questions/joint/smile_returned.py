"""Whether one person's smile is met by another's."""

from collections.abc import Iterator

from gift.schemas.labels import AnswerLabel
from gift.schemas.types import Evidence, Span
from gift.transforms.questions.facts import Facts
from gift.transforms.questions.proposal import Proposal
from gift.transforms.questions.responses import is_smile, remark_at

# Seconds.
_BRIEFEST_SMILE = 0.6
_SOONEST, _LATEST = 0.2, 2.5  # From the first smile's start to the second's.
_WATCHED_FOR = 2.0


def propose(facts: Facts) -> Iterator[Proposal]:
    smiles = [act for act in facts.acts if is_smile(act)]
    for smile in smiles:
        remark = remark_at(facts, smile)
        if not remark or smile.seconds < _BRIEFEST_SMILE:
            continue
        for other in facts.staging.in_view(Span(smile.start, smile.start + _LATEST)):
            if other and other != smile.person and _are_together(facts, smile, other, remark):
                yield from _asked(facts, remark, smile, other, [later for later in smiles if later.person == other])


def _are_together(facts: Facts, smile: Evidence, other: str, remark: Evidence) -> bool:
    """One of the two is speaking, or the smile is turned to the other."""
    looks_at_them = any(look.toward == other for look in facts.looks(smile.person, smile))
    return remark.person in (smile.person, other) or looks_at_them


def _asked(facts: Facts, remark: Evidence, smile: Evidence, other: str, theirs: list[Evidence]) -> Iterator[Proposal]:
    first, second, quote = facts.who(smile), facts.sight_reference(other), facts.quote(remark)
    wordings = [
        f"When {first} {facts.does(smile)} around the words {quote}, does {second} smile back?",
        f"Around the words {quote}, {first} {facts.does(smile)}. Does {second} return the smile?",
    ]
    watched = Span(smile.start, smile.start + _WATCHED_FOR)
    if returned := next((later for later in theirs if _SOONEST <= later.start - smile.start <= _LATEST), None):
        answer = "Yes, they smile back."
        yield Proposal(wordings, answer, [remark, smile, returned], AnswerLabel.YES, has_twins=True, target=watched)
    elif denial := facts.no_smile(other, watched):
        answer = "No, they do not smile."
        yield Proposal(wordings, answer, [remark, smile, denial], AnswerLabel.NO, has_twins=True, target=watched)
