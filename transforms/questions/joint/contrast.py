"""How two listeners take the same remark."""

from collections.abc import Iterator

from gift.schemas.types import Evidence
from gift.transforms.questions.facts import Facts
from gift.transforms.questions.proposal import Proposal
from gift.transforms.questions.responses import Response, is_listening, is_smile, label_of, responses, saying
from gift.transforms.wording.statements import sentence


def propose(facts: Facts) -> Iterator[Proposal]:
    found = list(responses(facts))
    for at, response in enumerate(found):
        others = [other for other in found if other.remark is response.remark and other is not response]
        if later := [other for other in others if found.index(other) > at]:
            yield _both_react(facts, response, later[0])
        elif not others:
            yield from _one_smiles(facts, response)


def _both_react(facts: Facts, one: Response, other: Response) -> Proposal:
    first, second = one.acts[0], other.acts[0]
    if first.label == second.label and first.toward == second.toward:
        answer = f"Both {facts.do(first)}."
    else:
        answer = sentence(f"{facts.who(first)} {facts.does(first)}; {facts.who(second)} {facts.does(second)}")
    wordings = _wordings(facts, one.remark, one.person, other.person)
    return Proposal(wordings, answer, [first, second, one.remark], label_of([first, second]), target=one.span)


def _one_smiles(facts: Facts, response: Response) -> Iterator[Proposal]:
    remark, person, acts = response
    for smile in filter(is_smile, acts):
        for other in facts.staging.in_view(response.span):
            if not other or other == person or not is_listening(facts, other, remark, response.span):
                continue
            if denial := facts.no_smile(other, response.span):
                answer = sentence(f"{facts.who(smile)} {facts.does(smile)}; {facts.sight_reference(other)} does not")
                wordings = _wordings(facts, remark, person, other)
                yield Proposal(wordings, answer, [smile, remark, denial], facts.who(smile), target=response.span)
                return


def _wordings(facts: Facts, remark: Evidence, one: str, other: str) -> list[str]:
    """The two are named in a fixed order, which tells nothing of who does what."""
    first, second = sorted(facts.sight_reference(person) or "" for person in (one, other))
    return [
        f"How do {first} and {second} each react when {saying(facts, remark)}?",
        f"Compare the reactions of {first} and {second} when {saying(facts, remark)}.",
    ]
