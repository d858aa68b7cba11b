"""Who talks over whom, and who gives way."""

from collections.abc import Iterator

from gift.schemas.cues import Move
from gift.schemas.types import Span
from gift.transforms.questions.facts import Facts
from gift.transforms.questions.proposal import Grounds, Proposal
from gift.transforms.wording.statements import sentence

_QUOTED_WITHIN_SECONDS = 2.0


def propose(facts: Facts) -> Iterator[Proposal]:
    by_id = {turn.id: turn for turn in facts.dialogue}
    for turn in facts.dialogue:
        holder = by_id.get(turn.replies_to or "")
        if turn.role != "interruption" or not (holder and turn.text):
            continue
        who, whom = facts.sight_reference(turn.person), facts.sight_reference(holder.person)
        near = Span(turn.start - _QUOTED_WITHIN_SECONDS, turn.start)
        theirs = [remark for remark in facts.all_remarks if remark.person == holder.person]
        remarks = [remark for remark in theirs if remark.overlap(near) > 0]
        # Where both were talking already, nobody had the floor.
        if not (who and whom and remarks) or facts.staging.is_spoken_over(near):
            continue
        both = Span(turn.start, min(turn.end, holder.end))
        quote = facts.quote(remarks[-1])
        grounds: Grounds = [remarks[-1], facts.move(Move.INTERRUPTION, both, turn.person, toward=holder.person)]
        if holder.gives_way_to == turn.id:
            ending = Span(both.end - both.seconds / 2, both.end)
            grounds.append(facts.move(Move.GIVING_WAY, ending, holder.person, toward=turn.person))
            question = f"Two people talk at once around the words {quote}. Who cuts in, and who gives way?"
            yield Proposal(question, sentence(f"{who} cuts in, and {whom} gives way"), grounds, who, target=both)
        else:
            wordings = [f"Who cuts in around the words {quote}?", f"Who starts to talk over the words {quote}?"]
            yield Proposal(wordings, sentence(who), grounds, who, has_twins=True, target=both)
