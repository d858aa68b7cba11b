"""The writer that builds text from evidence, with no model."""

from collections.abc import Sequence

from gift.runtime.hashing import seeded
from gift.runtime.text import quoted
from gift.schemas.cues import AFFECT_CUES, Cue
from gift.schemas.types import Evidence, Reaction
from gift.transforms.generate.reaction_bank import REACTIONS
from gift.transforms.generate.writer import Brief, Declined, Draft, reacted, reasoned
from gift.transforms.wording import phrases
from gift.transforms.wording.statements import between, clauses, listed, sentence

_SHARE_WITH_TIME_LAST = 0.4
_VERY_SURE, _SURE = 0.92, 0.75
_RUNNER_UP_WORTH_NAMING = 0.15


class Composer:
    def write(self, briefs: Sequence[Brief]) -> list[Draft | Declined]:
        return [_Composition(brief).draft() for brief in briefs]


class _Composition:
    def __init__(self, brief: Brief) -> None:
        self._brief, self._question = brief, brief.question
        self._random = seeded(brief.clip_id, brief.question.text, brief.question.evidence_ids)

    def draft(self) -> Draft | Declined:
        question, evidence = self._question, self._brief.evidence
        if question.kind == "reactions":
            return reacted(question.annotation.reactions if question.annotation else self._reactions())
        if question.kind == "traits":
            return Draft(self._trait())
        observed = " ".join(self._statement(item) for item in sorted(evidence, key=lambda item: item.start))
        if question.answer is None:
            unanswered = "the evidence does not answer this question; give an answer, or use a model writer"
            return reasoned(None, observed, None) if observed else Declined(unanswered)
        inferred = phrases.GROUNDS if question.annotation and observed else question.inference
        return reasoned(question.answer, observed, inferred)

    def _statement(self, item: Evidence) -> str:
        who = self._brief.who(item)
        clause = self._random.choice(clauses(item, who))
        if not self._brief.is_timed or item.cue == Cue.KEY_WORD or item.labelled_by == "corpus":
            return sentence(clause)
        when = between(item, self._random.choice(phrases.WHEN))
        # A time straight after a reference would read as part of it.
        is_simple = not (item.quote or "," in clause or " than " in clause or clause.endswith(who))
        if self._random.random() < _SHARE_WITH_TIME_LAST and is_simple:
            return sentence(f"{clause} {when}")
        return sentence(f"{when}, {clause}")

    def _trait(self) -> str:
        main, *cues = self._brief.evidence
        choose, parts = self._random.choice, [self._statement(main)]
        if cues and main.modality == "face":
            nouns = listed([phrases.CUE_NOUNS[cue.label] for cue in cues])
            parts.append(choose(phrases.WITH_CUES).format(cues=nouns))
        elif cues:
            parts += [self._statement(cue) for cue in cues]
        elif main.cue in AFFECT_CUES and main.modality in phrases.NO_CUES:
            parts.append(choose(phrases.NO_CUES[main.modality]))
        return " ".join(parts + self._sureness(main))

    def _sureness(self, item: Evidence) -> list[str]:
        choose = self._random.choice
        if item.labelled_by == "corpus":
            if len(item.distribution) < 2:
                return [choose(phrases.LABELLED)]
            shares = [f"{share.probability:.0%} went to {share.label}" for share in item.distribution]
            return [choose(phrases.RATERS).format(shares=listed(shares))]
        if item.confidence is None:
            return [choose(phrases.MEASURED)]
        parts = [choose(_confidence_phrases(item.confidence))]
        if len(item.distribution) > 1 and item.distribution[1].probability >= _RUNNER_UP_WORTH_NAMING:
            parts.append(choose(phrases.RUNNER_UP).format(label=item.distribution[1].label))
        return parts

    def _reactions(self) -> list[Reaction]:
        main, *rest = self._brief.evidence
        who = self._brief.who(main)
        cues = [phrases.CUE_NOUNS[item.label] for item in rest if item.label in phrases.CUE_NOUNS]
        quotes = [item.quote for item in rest if item.quote]
        plain = clauses(main, who)[0]
        grounds = [
            plain.replace(f"{who} looks", "they look") + (f", with {listed(cues)}" if cues else ""),
            plain + (f" during the words {quoted(quotes[0])}" if quotes else ""),
            self._random.choice(clauses(main, who)),
        ]
        first, second, *viewers = REACTIONS[main.label]
        views = [first, second, self._random.choice(viewers)]
        return [
            Reaction(self._random.choice(emotions), f"{ground}, and {why}", view.format(who=who))
            for (view, emotions, why), ground in zip(views, grounds, strict=True)
        ]


def _confidence_phrases(confidence: float) -> list[str]:
    if confidence >= _VERY_SURE:
        return phrases.VERY_SURE
    return phrases.SURE if confidence >= _SURE else phrases.UNSURE
