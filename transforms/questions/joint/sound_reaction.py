"""Who joins in the laughter after another's remark, and who does not."""

from collections.abc import Iterator

from gift.schemas.labels import AnswerLabel
from gift.schemas.types import Evidence, Span
from gift.transforms.questions.facts import Facts
from gift.transforms.questions.proposal import Proposal
from gift.transforms.questions.responses import is_smile
from gift.transforms.questions.timing import remark_before

_BRIEFEST_SECONDS, _LONGEST_WATCHED_SECONDS = 0.5, 2.5
_NEAR_SECONDS = 1.0


def propose(facts: Facts) -> Iterator[Proposal]:
    for laugh in facts.laughter:
        remark = remark_before(facts, laugh)
        if remark and remark.person and laugh.seconds >= _BRIEFEST_SECONDS:
            for person in facts.staging.in_view(laugh):
                if person and person != remark.person:
                    yield from _asked(facts, person, remark, laugh)


def _asked(facts: Facts, person: str, remark: Evidence, laugh: Evidence) -> Iterator[Proposal]:
    who, quote = facts.sight_reference(person), facts.quote(remark)
    wordings = [
        f"Does {who} join in the laughter that follows {quote}?",
        f"When laughter follows {quote}, does {who} show any sign of joining in?",
    ]
    seen = max(facts.staging.presences[person], key=laugh.overlap)
    start = max(laugh.start, seen.start)
    watched = Span(start, min(laugh.end, seen.end, start + _LONGEST_WATCHED_SECONDS))
    smiles = [act for act in facts.acts if act.person == person and is_smile(act)]
    if not who or watched.seconds < _BRIEFEST_SECONDS:
        return
    if smile := next((smile for smile in smiles if smile.overlap(watched) >= _BRIEFEST_SECONDS), None):
        answer = f"Yes, they {facts.do(smile)}."
        yield Proposal(wordings, answer, [laugh, smile, remark], AnswerLabel.YES, has_twins=True, target=watched)
    elif (denial := facts.no_smile(person, watched)) and all(smile.overlap(laugh) < -_NEAR_SECONDS for smile in smiles):
        answer = "No, they do not smile."
        yield Proposal(wordings, answer, [laugh, denial, remark], AnswerLabel.NO, has_twins=True, target=watched)
