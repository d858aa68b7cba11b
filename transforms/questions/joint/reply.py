"""Who takes up a remark, where more than one person could."""

from collections.abc import Iterator

from gift.schemas.cues import Move
from gift.transforms.questions.facts import Facts
from gift.transforms.questions.proposal import Proposal
from gift.transforms.wording.acts import is_question
from gift.transforms.wording.statements import sentence

_FEWEST_PEOPLE = 3


def propose(facts: Facts) -> Iterator[Proposal]:
    if len(facts.staging.presences) < _FEWEST_PEOPLE:
        return
    for remark in facts.remarks:
        earlier, who = facts.answered_by(remark), facts.sight_reference(remark.person)
        if not (earlier and who):
            continue
        quote = facts.quote(earlier)
        if is_question(earlier.quote or ""):
            wordings = [f"Who responds to the question {quote}?", f"Who takes up the question {quote}?"]
        else:
            wordings = [f"Who speaks up after the words {quote}?", f"Who is the next to speak after {quote}?"]
        reply = facts.move(Move.REPLY, remark, remark.person, toward=earlier.person, quote=remark.quote)
        yield Proposal(wordings, sentence(who), [earlier, reply], who, has_twins=True, target=remark)
