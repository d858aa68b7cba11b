"""At which of the others' words someone's one smile, nod or other act comes."""

from collections.abc import Iterator

from gift.schemas.types import Span
from gift.transforms.questions.facts import Facts
from gift.transforms.questions.proposal import Proposal
from gift.transforms.questions.responses import responses
from gift.transforms.questions.timing import is_seen_to_begin
from gift.transforms.wording.statements import sentence

_FEWEST_REMARKS = 3
_NEARBY_SECONDS = 1.5


def propose(facts: Facts) -> Iterator[Proposal]:
    if len(facts.remarks) < _FEWEST_REMARKS:
        return
    for response in responses(facts):
        remark, person, (act, *_) = response
        alike = [other for other in facts.acts if (other.person, other.label) == (person, act.label)]
        if len(alike) > 1 or not is_seen_to_begin(facts, act):
            continue
        who, do = facts.who(act), facts.do(act)
        around = Span(act.start - _NEARBY_SECONDS, act.end + _NEARBY_SECONDS)
        yield Proposal(
            [f"At which words does {who} {do}?", f"What has just been said when {who} starts to {do}?"],
            sentence(facts.quote(remark)),
            [act, remark],
            remark.quote,
            has_twins=True,
            may_also_be=[other.quote or "" for other in facts.remarks if other.overlap(around) > 0],
            target=response.span,
        )
