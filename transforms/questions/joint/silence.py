"""Who speaks next after a pause: the same person, or another."""

import itertools
from collections.abc import Iterator

from gift.transforms.questions.exchanges import closing_remark, opening_remark
from gift.transforms.questions.facts import Facts
from gift.transforms.questions.proposal import Proposal
from gift.transforms.questions.remarks import is_cut_short, says_enough
from gift.transforms.wording.statements import sentence

_BRIEFEST_SECONDS, _LONGEST_SECONDS = 1.0, 5.0
_FEWEST_PEOPLE = 2


def propose(facts: Facts) -> Iterator[Proposal]:
    if len([*filter(facts.sight_reference, facts.staging.presences)]) < _FEWEST_PEOPLE:
        return
    for before, after in itertools.pairwise(facts.dialogue):
        is_quiet = not (before.overlaps or after.overlaps)
        if not (is_quiet and _BRIEFEST_SECONDS <= after.start - before.end <= _LONGEST_SECONDS):
            continue
        last, first = closing_remark(facts, before), opening_remark(facts, after)
        who, whom = facts.sight_reference(after.person), facts.sight_reference(before.person)
        # An unfinished sentence would tell by itself that its speaker goes on.
        if not (last and first and who and whom and says_enough(last)) or is_cut_short(last):
            continue
        quote = facts.quote(last)
        wordings = [
            f"A pause follows the words {quote}. Who speaks next, and is it the same person?",
            f"Nobody speaks for a moment after {quote}. Does that speaker go on, or does someone else come in?",
        ]
        answer = sentence(f"the same person goes on: {who}" if who == whom else f"someone else comes in: {who}")
        grounds = [facts.seen_saying(last), facts.seen_saying(first)]
        yield Proposal(wordings, answer, grounds, "goes on" if who == whom else "comes in", target=first)
