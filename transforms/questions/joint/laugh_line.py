"""Which remark the laughter follows."""

from collections.abc import Iterator

from gift.schemas.types import Span
from gift.transforms.questions.facts import Facts
from gift.transforms.questions.proposal import Proposal
from gift.transforms.questions.timing import remark_before
from gift.transforms.wording.statements import sentence

_FEWEST_REMARKS = 2


def propose(facts: Facts) -> Iterator[Proposal]:
    laughs = facts.laughter
    if not laughs or len(facts.remarks) < _FEWEST_REMARKS:
        return
    named = (
        {"the laugh": laughs[0]} if len(laughs) == 1 else {"the first laugh": laughs[0], "the last laugh": laughs[-1]}
    )
    for name, laugh in named.items():
        remark = remark_before(facts, laugh)
        if not remark:
            continue
        quote, target = facts.quote(remark), Span(remark.start, laugh.end)
        if who := facts.sight_reference(remark.person):
            wordings = [f"Which line draws {name}, and who says it?", f"Who gets {name}, and with which words?"]
            answer = sentence(f"{who}, with {quote}")
            yield Proposal(
                wordings, answer, [facts.seen_saying(remark), laugh], remark.quote, has_twins=True, target=target
            )
        else:
            wordings = [f"Which line draws {name}?", f"What is said just before {name}?"]
            yield Proposal(wordings, sentence(quote), [remark, laugh], remark.quote, has_twins=True, target=target)
