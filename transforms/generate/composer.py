"""The writer that tells a question's grounds, with no model."""

from collections.abc import Sequence

from gift.runtime.hashing import seeded
from gift.schemas.cues import Cue
from gift.schemas.types import Evidence, Reaction, Step
from gift.transforms.generate.narration import Narration, in_telling_order
from gift.transforms.generate.writer import Brief, Declined, Draft, reasoned
from gift.transforms.wording import phrases
from gift.transforms.wording.references import identity
from gift.transforms.wording.statements import listed, sentence

_VERY_SURE, _SURE = 0.92, 0.75
_RUNNER_UP_WORTH_NAMING = 0.15


class Composer:
    def write(self, briefs: Sequence[Brief]) -> list[Draft | Declined]:
        return [_Composition(brief).draft() for brief in briefs]


class _Composition:
    def __init__(self, brief: Brief) -> None:
        self._brief, self._question = brief, brief.question
        self._random = seeded(brief.clip_id, brief.question.text, brief.question.evidence_ids)
        evidence = {item.id: item for item in brief.evidence}
        self._narration = Narration(evidence, brief.references, self._random, is_timed=brief.is_timed)

    def draft(self) -> Draft:
        question = self._question
        grounds = [ground for ground in question.grounds if ground.evidence_ids]
        if question.kind == "traits":
            steps = self._narration.steps(grounds)
            return reasoned(None, steps + self._sureness(self._brief.evidence[0], steps[0]))
        if question.kind == "reactions":
            return self._reactions()
        return reasoned(question.answer, self._narration.steps(in_telling_order(grounds), question.answer))

    def _sureness(self, item: Evidence, told: Step) -> list[Step]:
        """The rest of the distribution, which is part of the same claim."""
        choose, texts = self._random.choice, []
        if item.labelled_by == "corpus" and len(item.distribution) > 1:
            shares = [f"{share.probability:.0%} went to {share.label}" for share in item.distribution]
            texts.append(choose(phrases.RATERS).format(shares=listed(shares)))
        elif item.labelled_by == "model" and item.confidence is not None:
            texts.append(choose(_confidence_phrases(item.confidence)))
            if len(item.distribution) > 1 and item.distribution[1].probability >= _RUNNER_UP_WORTH_NAMING:
                texts.append(choose(phrases.RUNNER_UP).format(label=item.distribution[1].label))
        return [Step(" ".join(texts), told.evidence_ids, told.verdict, False, told.claims)] if texts else []

    def _reactions(self) -> Draft:
        """Each person's expression, with what is seen of it as the reason."""
        by_id = {item.id: item for item in self._brief.evidence}
        grounds = self._question.grounds
        steps = self._narration.steps([ground for ground in grounds if ground.claim.cue == Cue.LINE])
        reactions = []
        for face in (item for item in self._brief.evidence if item.cue == Cue.EMOTION):
            own = [ground for ground in grounds if ground.claim.modality == "face"]
            own = [ground for ground in own if identity(by_id[ground.evidence_ids[0]]) == identity(face)]
            told = self._narration.steps(own)
            reactions.append(Reaction(face.label, " ".join(step.text for step in told), self._brief.who(face)))
            steps += told
        answer = sentence("; ".join(f"{reaction.view} looks {reaction.emotion}" for reaction in reactions))
        return reasoned(answer, steps)._replace(reactions=reactions)


def _confidence_phrases(confidence: float) -> list[str]:
    if confidence >= _VERY_SURE:
        return phrases.VERY_SURE
    return phrases.SURE if confidence >= _SURE else phrases.UNSURE
