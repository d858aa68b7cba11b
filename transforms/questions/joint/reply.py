"""Who takes up whose remark."""

from collections.abc import Iterator

from gift.transforms.questions.exchanges import exchanges
from gift.transforms.questions.facts import Facts
from gift.transforms.questions.proposal import Proposal
from gift.transforms.questions.remarks import says_enough
from gift.transforms.wording.acts import is_question
from gift.transforms.wording.statements import sentence


def propose(facts: Facts) -> Iterator[Proposal]:
    for remark, turn, _, reply in exchanges(facts):
        if not says_enough(remark):
            continue
        first, second = facts.sight_reference(remark.person), facts.sight_reference(turn.person)
        quote = facts.quote(remark)
        if is_question(remark.quote or ""):
            wordings = [f"Who asks {quote}, and who responds?", f"Who puts the question {quote}, and who takes it up?"]
        else:
            wordings = [f"Who says {quote}, and who responds?", f"Whose remark is {quote}, and who takes it up?"]
        answer = sentence(f"{first} says it, and {second} responds")
        grounds = (facts.seen_saying(remark), reply)
        yield Proposal(wordings, answer, grounds, f"{first}, then {second}", has_twins=True, target=reply)
