"""Who is there through an exchange, and says nothing."""

from collections.abc import Iterator

from gift.schemas.types import Span
from gift.transforms.questions.exchanges import exchanges
from gift.transforms.questions.facts import Facts
from gift.transforms.questions.proposal import Grounds, Proposal
from gift.transforms.wording.statements import listed, sentence

_SHARE_IN_VIEW = 0.8
_MOST_LEFT_OUT = 2


def propose(facts: Facts) -> Iterator[Proposal]:
    for earlier, _, remark, _ in exchanges(facts):
        if remark is None:
            continue
        exchange = Span(earlier.start, remark.end)
        others = [person for person in facts.staging.in_view(exchange) if person not in (earlier.person, remark.person)]
        silences = [facts.no_speech(person, exchange) for person in others if _stays(facts, person, exchange)]
        if not 0 < len(others) <= _MOST_LEFT_OUT or len(silences) < len(others) or not all(silences):
            continue
        names = listed(sorted(facts.sight_reference(person) or "" for person in others))
        first, last = facts.quote(earlier), facts.quote(remark)
        wordings = [
            f"Who is there but takes no part in the exchange from {first} to {last}?",
            f"Who stays silent through the exchange of {first} and {last}?",
        ]
        grounds: Grounds = [facts.seen_saying(earlier), facts.seen_saying(remark), *filter(None, silences)]
        yield Proposal(wordings, sentence(names), grounds, names, has_twins=True, target=exchange)


def _stays(facts: Facts, person: str | None, exchange: Span) -> bool:
    return bool(facts.sight_reference(person)) and facts.staging.share_in_view(person, exchange) >= _SHARE_IN_VIEW
