"""What someone does on finishing a remark."""

from collections.abc import Iterator

from gift.schemas.types import Span
from gift.transforms.questions.facts import Facts
from gift.transforms.questions.proposal import Proposal
from gift.transforms.questions.responses import distinct, label_of, not_ruled_out
from gift.transforms.questions.timing import is_seen_to_begin

_EARLIEST, _LATEST = -0.3, 1.2  # Seconds from the remark's end to the act's start.
_STILL_TALKING_SECONDS = 0.4


def propose(facts: Facts) -> Iterator[Proposal]:
    for remark in facts.remarks:
        after = Span(remark.end + _EARLIEST, remark.end + _LATEST)
        own = [act for act in facts.acts if act.person == remark.person and after.holds(act.start)]
        acts = distinct([act for act in own if is_seen_to_begin(facts, act)])
        if not (remark.person and acts) or _talks_on(facts, remark.person, Span(remark.end, after.end)):
            continue
        who, quote = facts.who(acts[0]), facts.quote(remark)
        wordings = [
            f"What does {who} do right after saying {quote}?",
            f"Having said {quote}, what does {who} do next?",
        ]
        yield Proposal(
            wordings,
            facts.they_do(acts),
            [remark, *acts],
            label_of(acts),
            has_twins=True,
            may_also_be=not_ruled_out(facts, remark.person, after),
            target=after,
        )


def _talks_on(facts: Facts, person: str, span: Span) -> bool:
    return any(turn.person == person and turn.overlap(span) > _STILL_TALKING_SECONDS for turn in facts.turns)
