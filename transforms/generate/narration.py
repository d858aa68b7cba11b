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
_MEANWHILE = "meanwhile"
_SPANS = ["from {start} to {end}", "between {start} and {end}"]
_UNTIMED_CUES = (Cue.KEY_WORD, Cue.ABSENCE, Move.TALKING_TIME)


def in_telling_order(grounds: Sequence[Ground]) -> list[Ground]:
    """By time, but a line comes before whatever goes on during it."""
    lines = [ground.claim for ground in grounds if ground.claim.cue == Cue.LINE]

    def place(ground: Ground) -> tuple[float, bool]:
        claim = ground.claim
        if claim.cue == Cue.LINE:
            return round(claim.start, 1), False
        under = [line.start for line in lines if line.overlap(claim) > _AT_ONCE]
        return round(max([claim.start, *(under if claim.is_denied else under[:1])]), 1), True

    return sorted(grounds, key=place)


class Narration:
    def __init__(
        self, evidence: Mapping[str, Evidence], references: References, draw: random.Random, *, is_timed: bool
    ) -> None:
        self._evidence, self._references, self._draw, self._is_timed = evidence, references, draw, is_timed

    def steps(self, grounds: Sequence[Ground], answer: str | None = None) -> list[Step]:
        """`answer` is what they follow. If it only names someone, the first step need not do so again."""
        steps, previous, named, last_when = [], None, answer, ""
        for ground in grounds:
            who = self._references.subject(self._evidence[ground.evidence_ids[0]])
            clause = self._clause(ground, who, previous, is_same=bool(ground.claim.person) and sentence(who) == named)
            when = self._when(ground, previous)
            if last_when.startswith(_MEANWHILE):
                when = when.replace(_MEANWHILE, "at the same time")
            text = sentence(f"{when}, {clause}" if when else clause)
            steps.append(Step(text, ground.evidence_ids, "unverified", inferred=False, claims=[ground.claim]))
            # After a step that names two people, "they" could be either.
            is_of_two = ground.claim.toward and ground.claim.cue != Move.REPLY
            previous, named, last_when = ground.claim, None if is_of_two else sentence(who), when
        return steps

    def _clause(self, ground: Ground, who: str, previous: Claim | None, *, is_same: bool) -> str:
        claim = ground.claim
        item = self._evidence[ground.evidence_ids[0]]
        other = self._references.of(claim.toward)
        if previous and previous.cue == Cue.LINE and claim.cue == Cue.GAZE and claim.toward == previous.person:
            other = other and "the speaker"
        if told := predicates(claim, other, is_plural=is_same):
            return f"{'they' if is_same else who} {self._draw.choice(told)}"
        return self._draw.choice(clauses(item, who))

    def _when(self, ground: Ground, previous: Claim | None) -> str:
        claim = ground.claim
        is_labelled = self._evidence[ground.evidence_ids[0]].labelled_by == "corpus"
        if not self._is_timed or is_labelled or claim.cue in _UNTIMED_CUES:
            return ""
        if previous and max(abs(claim.start - previous.start), abs(claim.end - previous.end)) < _AT_ONCE:
            return "" if claim.modality == "words" and claim.cue != Cue.LINE else _MEANWHILE
        is_point = claim.seconds < _A_MOMENT and not claim.is_denied
        time = f"at {seconds(claim.start)}" if is_point else between(claim, self._draw.choice(_SPANS))
        if previous is None or previous.cue in _UNTIMED_CUES or claim.start < previous.start:
            return time
        gap = claim.start - previous.end
        if gap < -_AT_ONCE:
            link = self._draw.choice([_MEANWHILE, "during this", ""])
        elif gap < _SOON_AFTER:
            link = self._draw.choice(["just after", "then", "right after that"])
        else:
            link = self._draw.choice(["later", "after that"])
        return f"{link}, {time}" if link else time
