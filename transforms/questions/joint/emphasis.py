"""How the voice of a reply stands out from its speaker's other lines."""

from collections.abc import Iterator

from gift.schemas.cues import PROSODY_CUES
from gift.transforms.questions.exchanges import exchanges
from gift.transforms.questions.facts import Facts
from gift.transforms.questions.proposal import Proposal
from gift.transforms.questions.responses import label_of, saying

_FEWEST_CUES = 2  # One alone is seldom more than the ordinary play of a voice.


def propose(facts: Facts) -> Iterator[Proposal]:
    for remark, turn, opening, reply in exchanges(facts):
        cues = facts.about_line(facts.by_id[opening.id], "voice", *PROSODY_CUES) if opening else []
        if len(cues) >= _FEWEST_CUES:
            who, said = facts.sight_reference(turn.person), saying(facts, remark)
            wordings = [
                f"When {said}, how does the voice of {who} change for their reply?",
                f"What does {who} do with their voice when they respond, after {said}?",
            ]
            yield Proposal(wordings, facts.they_do(cues), [remark, reply, *cues], label_of(cues), target=reply)
