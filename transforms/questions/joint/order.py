"""Which of two people smiles first."""

import itertools
from collections.abc import Iterator

from gift.schemas.types import Span
from gift.transforms.questions.facts import Facts
from gift.transforms.questions.proposal import Proposal
from gift.transforms.questions.responses import is_smile, remark_at
from gift.transforms.wording.statements import sentence

_LEAST_LEAD, _MOST_LEAD = 0.6, 4.0  # Seconds.


def propose(facts: Facts) -> Iterator[Proposal]:
    smiles = [act for act in facts.acts if is_smile(act)]
    for first, second in itertools.pairwise(smiles):
        remark, lead = remark_at(facts, first), second.start - first.start
        if not (remark and second.person) or first.person == second.person or not _LEAST_LEAD <= lead <= _MOST_LEAD:
            continue
        if facts.no_smile(second.person, Span(first.start - _LEAST_LEAD, first.start + lead / 2)):
            one, other = sorted([facts.who(first), facts.who(second)])
            question = f"Around the words {facts.quote(remark)}, who smiles first: {one} or {other}?"
            target = Span(first.start, second.start + _LEAST_LEAD)
            grounds = [first, second, remark]
            yield Proposal(
                question, sentence(facts.who(first)), grounds, facts.who(first), has_twins=True, target=target
            )
