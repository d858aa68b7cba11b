"""Whether a listener is watching the speaker, or someone else."""

from collections.abc import Iterator

from gift.transforms.questions.facts import Facts
from gift.transforms.questions.proposal import Proposal
from gift.transforms.questions.remarks import says_enough
from gift.transforms.questions.responses import is_listening
from gift.transforms.wording.statements import sentence

_FEWEST_PEOPLE = 3


def propose(facts: Facts) -> Iterator[Proposal]:
    if len(facts.staging.presences) < _FEWEST_PEOPLE:
        return
    for remark in filter(says_enough, facts.remarks):
        for person in filter(None, facts.staging.in_view(remark)):
            look = facts.only_look(person, remark)
            whom = facts.sight_reference(look.toward) if look else None
            if not (look and whom and is_listening(facts, person, remark, remark)):
                continue
            who, quote = facts.who(look), facts.quote(remark)
            wordings = [
                f"Whom is {who} watching during the words {quote}?",
                f"Toward whom does {who} look as {quote} is said?",
            ]
            answer = sentence(whom)
            yield Proposal(wordings, answer, [look, remark], whom, has_twins=True, target=remark)
