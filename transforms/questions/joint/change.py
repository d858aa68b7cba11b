"""How someone's face differs between two remarks of an exchange."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from gift.schemas.cues import Cue
from gift.schemas.labels import AnswerLabel
from gift.schemas.types import Claim, Evidence
from gift.transforms.questions.facts import Facts
from gift.transforms.questions.proposal import Proposal
from gift.transforms.questions.responses import is_smile

_SHARE_OF_REMARK = 0.6
_BRIEFEST_REMARK_SECONDS = 0.8


class _State(NamedTuple):
    remark: Evidence
    label: str
    predicate: str
    ground: Evidence | Claim


def propose(facts: Facts) -> Iterator[Proposal]:
    for person in filter(None, facts.staging.presences):
        who = facts.sight_reference(person)
        states = [state for remark in facts.remarks if (state := _state(facts, person, remark))]
        for before, after in itertools.pairwise(states):
            if not who or not _differ(before, after):
                continue
            first, second = facts.quote(before.remark), facts.quote(after.remark)
            wordings = [
                f"How does the expression of {who} change between {first} and {second}?",
                f"Compare the face of {who} at the words {first} and at {second}. What changes?",
            ]
            answer = f"At first they {before.predicate}; then they {after.predicate}."
            grounds = [before.ground, after.ground, before.remark, after.remark]
            label = f"{before.label} to {after.label}"
            yield Proposal(wordings, answer, grounds, label, has_twins=True, target=after.remark)


def _state(facts: Facts, person: str, remark: Evidence) -> _State | None:
    if remark.seconds < _BRIEFEST_REMARK_SECONDS:
        return None
    for act in facts.acts:
        lasts = act.overlap(remark) >= _SHARE_OF_REMARK * remark.seconds
        if act.person == person and lasts and (is_smile(act) or act.cue == Cue.EMOTION):
            return _State(remark, act.label, facts.do(act), act)
    denial = facts.no_smile(person, remark)
    return _State(remark, AnswerLabel.NO_SMILE, "do not smile", denial) if denial else None


def _differ(one: _State, other: _State) -> bool:
    """An angry face has no smile either, and a laugh is a smile too."""
    smiles = [isinstance(state.ground, Evidence) and is_smile(state.ground) for state in (one, other)]
    are_expressions = not any(smiles) and AnswerLabel.NO_SMILE not in (one.label, other.label)
    return smiles[0] != smiles[1] or (are_expressions and one.label != other.label)
