"""Who puts the questions, and who answers them, where that runs one way."""

from collections.abc import Iterator

from gift.transforms.questions.exchanges import exchanges
from gift.transforms.questions.facts import Facts
from gift.transforms.questions.proposal import Grounds, Proposal
from gift.transforms.wording.acts import is_question
from gift.transforms.wording.statements import sentence

_WORDINGS = ["Who puts the questions in this conversation, and who responds?", "Who is questioning whom?"]
_PAIRS_TOLD = 2


def propose(facts: Facts) -> Iterator[Proposal]:
    answered = [exchange for exchange in exchanges(facts) if is_question(exchange.remark.quote or "")]
    askers = {line.person for line in facts.lines if is_question(line.quote or "")}
    answerers = {exchange.turn.person for exchange in answered}
    if len(answered) < _PAIRS_TOLD or len(askers) > 1 or len(answerers) > 1:
        return
    who, whom = facts.sight_reference(answered[0].remark.person), facts.sight_reference(answered[0].turn.person)
    grounds: Grounds = []
    for exchange in answered[:_PAIRS_TOLD]:
        grounds += [facts.seen_saying(exchange.remark), exchange.reply]
    yield Proposal(_WORDINGS, sentence(f"{who} asks, and {whom} responds"), grounds, who)
