"""What a listener does during a remark, or just after it."""

from collections.abc import Iterator

from gift.schemas.labels import AnswerLabel
from gift.schemas.types import Evidence, Span
from gift.transforms.questions.facts import Facts
from gift.transforms.questions.proposal import Proposal
from gift.transforms.questions.remarks import is_cut_short, says_enough
from gift.transforms.questions.responses import is_listening, is_smile, label_of, not_ruled_out, responses, saying
from gift.transforms.wording.acts import ACTS, SMILES

_WATCHED_AFTER_SECONDS = 1.0


def propose(facts: Facts) -> Iterator[Proposal]:
    for response in responses(facts):
        remark, person, acts = response
        may_also_be = not_ruled_out(facts, person, response.span)
        yield Proposal(
            _wordings(facts, person, remark, "as" if response.is_during else "just after"),
            facts.they_do(acts),
            [remark, *acts],
            label_of(acts),
            has_twins=True,
            may_also_be=may_also_be if any(map(is_smile, acts)) else may_also_be | {AnswerLabel.NO_SMILE},
            target=response.span,
        )
    for remark in facts.remarks:
        if says_enough(remark) and not is_cut_short(remark):
            for person in filter(None, facts.staging.in_view(remark)):
                yield from _watching(facts, person, remark)


def _watching(facts: Facts, person: str, remark: Evidence) -> Iterator[Proposal]:
    look, denial = facts.only_look(person, remark), facts.no_smile(person, remark)
    around = Span(remark.start, remark.end + _WATCHED_AFTER_SECONDS)
    if any(act.person == person and act.overlap(around) > 0 for act in facts.acts):
        return
    if look and denial and look.toward == remark.person and is_listening(facts, person, remark, remark):
        yield Proposal(
            _wordings(facts, person, remark, "as"),
            "They look toward the speaker, and do not smile.",
            [remark, look, denial],
            AnswerLabel.NO_SMILE,
            has_twins=True,
            may_also_be=set(ACTS) - SMILES,
            target=remark,
        )


def _wordings(facts: Facts, person: str, remark: Evidence, when: str) -> list[str]:
    who, said = facts.sight_reference(person), saying(facts, remark)
    return [
        f"What does {who} do {when} {said}?",
        f"How does {who} react when {said}?",
        f"What response does {who} show {when} {said}?",
    ]
