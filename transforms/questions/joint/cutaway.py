"""Whose voice is heard while the picture is on a listener."""

from collections.abc import Iterator

from gift.transforms.questions.facts import Facts
from gift.transforms.questions.proposal import Proposal
from gift.transforms.questions.remarks import says_enough
from gift.transforms.questions.responses import is_listening
from gift.transforms.wording.statements import sentence

_SHARE_IN_VIEW = 0.8


def propose(facts: Facts) -> Iterator[Proposal]:
    for remark in filter(says_enough, facts.remarks):
        listener, *others = facts.staging.in_view(remark) or [None]
        if others or not listener or not is_listening(facts, listener, remark, remark):
            continue
        who, whom = facts.sight_reference(remark.person), facts.sight_reference(listener)
        silence = facts.no_speech(listener, remark)
        if not (who and whom and silence) or facts.staging.share_in_view(listener, remark) < _SHARE_IN_VIEW:
            continue
        quote = facts.quote(remark)
        wordings = [
            f"Who says {quote}, and whose face is shown as they say it?",
            f"Whose voice is heard saying {quote}, and whom do we see listening?",
        ]
        answer = sentence(f"{who} says it, while {whom} is shown")
        grounds = (facts.seen_saying(remark), silence)
        yield Proposal(wordings, answer, grounds, f"{who}, over {whom}", has_twins=True, target=remark)
