"""Which of several listeners reacts to a remark."""

from collections.abc import Iterator

from gift.transforms.questions.facts import Facts
from gift.transforms.questions.proposal import Proposal
from gift.transforms.questions.responses import is_smile, not_ruled_out, responses
from gift.transforms.wording.statements import sentence


def propose(facts: Facts) -> Iterator[Proposal]:
    for response in responses(facts):
        remark, person, (act, *_) = response
        others = [other for other in facts.staging.in_view(response.span) if other and other != person]
        if not others or any(act.label in not_ruled_out(facts, other, response.span) for other in others):
            continue
        does, quote = facts.does(act), facts.quote(remark)
        when = "during" if response.is_during else "just after"
        denials = [facts.no_smile(other, response.span) for other in others if is_smile(act)]
        yield Proposal(
            [f"Who {does} {when} the words {quote}?", f"Which person {does} when {quote} is said?"],
            sentence(facts.who(act)),
            [remark, act, *filter(None, denials[:2])],
            facts.who(act),
            has_twins=True,
            target=response.span,
        )
