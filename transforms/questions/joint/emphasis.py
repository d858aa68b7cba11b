"""How a line stands out from its speaker's others."""

from collections.abc import Iterator

from gift.schemas.cues import PROSODY_CUES
from gift.transforms.questions.facts import Facts
from gift.transforms.questions.proposal import Proposal


def propose(facts: Facts) -> Iterator[Proposal]:
    for line in facts.lines:
        if cues := facts.about_line(line, "voice", *PROSODY_CUES):
            quote = facts.quote(line)
            wordings = [
                f"How does the speaker's delivery of {quote} differ from their other lines?",
                f"What does the speaker do with their voice on {quote}?",
            ]
            yield Proposal(wordings, facts.they_do(cues), [line, *cues], cues[0].label, target=line)
