"""Tells an answer's grounds as steps: in order of time, each tied to the one before."""

import random
from collections.abc import Mapping, Sequence

from gift.runtime.text import seconds
from gift.schemas.cues import Cue, Move
from gift.schemas.types import Claim, Evidence, Step
from gift.transforms.elements import Ground
from gift.transforms.wording.acts import predicates
from gift.transforms.wording.references import References
from gift.transforms.wording.statements import between, clauses, sentence

# Seconds.
_A_MOMENT = 1.5  # A shorter event is told by its start alone.
_SOON_AFTER = 1.5
_AT_ONCE = 0.3
_SPANS = ["from {start} to {end}", "between {start} and {end}"]
_UNTIMED_CUES = (Cue.KEY_WORD, Cue.ABSENCE, Move.TALKING_TIME)


class Narration:
    def __init__(
        self, evidence: Mapping[str, Evidence], references: References, draw: random.Random, *, is_timed: bool
    ) -> None:
        self._evidence, self._references, self._draw, self._is_timed = evidence, references, draw, is_timed

    def steps(self, grounds: Sequence[Ground]) -> list[Step]:
        steps, previous = [], None
        for ground in grounds:
            clause = self._clause(ground, previous)
            when = self._when(ground, previous)
            text = sentence(f"{when}, {clause}" if when else clause)
            steps.append(Step(text, ground.evidence_ids, "unverified", inferred=False, claims=[ground.claim]))
            previous = ground.claim
        return steps

    def _clause(self, ground: Ground, previous: Claim | None) -> str:
        claim = ground.claim
        item = self._evidence[ground.evidence_ids[0]]
        who = self._references.subject(item)
        # After a step on two people, "they" could be either.
        is_same = bool(previous and claim.person and previous.person == claim.person and not previous.toward)
        other = self._references.of(claim.toward)
        if told := predicates(claim, other, is_plural=is_same):
            return f"{'they' if is_same else who} {self._draw.choice(told)}"
        return self._draw.choice(clauses(item, who))

    def _when(self, ground: Ground, previous: Claim | None) -> str:
        claim = ground.claim
        is_labelled = self._evidence[ground.evidence_ids[0]].labelled_by == "corpus"
        if not self._is_timed or is_labelled or claim.cue in _UNTIMED_CUES:
            return ""
        if previous and max(abs(claim.start - previous.start), abs(claim.end - previous.end)) < _AT_ONCE:
            return "" if claim.modality == "words" and claim.cue != Cue.LINE else "meanwhile"
        is_point = claim.seconds < _A_MOMENT and not claim.is_denied
        time = f"at {seconds(claim.start)}" if is_point else between(claim, self._draw.choice(_SPANS))
        if previous is None or previous.cue in _UNTIMED_CUES or claim.start < previous.start:
            return time
        gap = claim.start - previous.end
        if gap < -_AT_ONCE:
            link = self._draw.choice(["meanwhile", "during this", ""])
        elif gap < _SOON_AFTER:
            link = self._draw.choice(["just after", "then", "right after that"])
        else:
            link = self._draw.choice(["later", "after that"])
        return f"{link}, {time}" if link else time
