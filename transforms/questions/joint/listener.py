"""What a listener does during a remark, or just after it."""

from collections.abc import Iterator

from gift.transforms.questions.facts import Facts
from gift.transforms.questions.proposal import Proposal
from gift.transforms.questions.responses import label_of, not_ruled_out, responses, saying


def propose(facts: Facts) -> Iterator[Proposal]:
    for response in responses(facts):
        remark, person, acts = response
        who, said = facts.sight_reference(person), saying(facts, remark)
        when = "as" if response.is_during else "just after"
        wordings = [
            f"What does {who} do {when} {said}?",
            f"How does {who} react when {said}?",
            f"What response does {who} show {when} {said}?",
        ]
        yield Proposal(
            wordings,
            facts.they_do(acts),
            [remark, *acts],
            label_of(acts),
            has_twins=True,
            may_also_be=not_ruled_out(facts, person, response.span),
            target=response.span,
        )
