"""Whom a speaker faces during a remark, where there is a choice."""

from collections.abc import Iterator

from gift.transforms.questions.facts import Facts
from gift.transforms.questions.proposal import Proposal
from gift.transforms.questions.remarks import says_enough
from gift.transforms.wording.statements import sentence

_FEWEST_PEOPLE = 3


def propose(facts: Facts) -> Iterator[Proposal]:
    if len(facts.staging.presences) < _FEWEST_PEOPLE:
        return
    for remark in filter(says_enough, facts.remarks):
        look = facts.only_look(remark.person, remark)
        if look and (whom := facts.sight_reference(look.toward)):
            quote = facts.quote(remark)
            wordings = [
                f"Whom does the speaker face while saying {quote}?",
                f"Toward whom does the speaker look during the words {quote}?",
            ]
            yield Proposal(wordings, sentence(whom), [remark, look], whom, has_twins=True, target=remark)
