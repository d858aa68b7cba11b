"""The writer that builds text from evidence, with no model."""

from collections.abc import Sequence

from gift.runtime.hashing import seeded
from gift.runtime.text import quoted
from gift.schemas.types import Evidence, Reaction
from gift.transforms.generate.reaction_bank import REACTIONS
from gift.transforms.generate.writer import Brief, Declined, Draft, reacted, reasoned
from gift.transforms.wording import phrases

GROUNDS = "The answer is a reading of the clip; what is observed is its context and may not settle it."


class Composer:
    def write(self, briefs: Sequence[Brief]) -> list[Draft | Declined]:
        return [_Composition(brief).draft() for brief in briefs]


def plain_statements(brief: Brief) -> list[str]:
    """The evidence in its first wording: what a model writer is told, and what entailment is checked against."""
    return [
        phrases.sentence(f"{phrases.between(item)}, " * brief.is_timed + phrases.wordings(item, brief.who(item))[0])
        for item in brief.evidence
    ]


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
        return reasoned(question.answer, observed, GROUNDS if question.annotation and observed else question.inference)

    def _statement(self, item: Evidence) -> str:
        clause = self._random.choice(phrases.wordings(item, self._brief.who(item)))
        if not self._brief.is_timed or item.cue == "key word" or item.labelled_by == "corpus":
            return phrases.sentence(clause)
        when = phrases.between(item, self._random.choice(phrases.WHEN))
        trailing = self._random.random() < 0.4 and not item.quote and "," not in clause and " than " not in clause
        return phrases.sentence(f"{clause} {when}" if trailing else f"{when}, {clause}")

    def _trait(self) -> str:
        main, *cues = self._brief.evidence
        choose, parts = self._random.choice, [self._statement(main)]
        if cues and main.modality == "face":
            parts.append(
                choose(phrases.WITH_CUES).format(cues=phrases.listed([phrases.CUE_NOUNS[c.label] for c in cues]))
            )
        elif cues:
            parts += [self._statement(cue) for cue in cues]
        elif main.cue in ("emotion", "sentiment") and main.modality in phrases.NO_CUES:
            parts.append(choose(phrases.NO_CUES[main.modality]))
        return " ".join(parts + self._sureness(main))

    def _sureness(self, item: Evidence) -> list[str]:
        choose = self._random.choice
        if item.labelled_by == "corpus":
            if len(item.distribution) < 2:
                return [choose(phrases.LABELLED)]
            shares = [f"{share.probability:.0%} went to {share.label}" for share in item.distribution]
            return [choose(phrases.RATERS).format(shares=phrases.listed(shares))]
        if item.confidence is None:
            return [choose(phrases.MEASURED)]
        level = (
            phrases.VERY_SURE
            if item.confidence >= 0.92
            else phrases.SURE
            if item.confidence >= 0.75
            else phrases.UNSURE
        )
        rival = [share for share in item.distribution[1:2] if share.probability >= 0.15]
        return [choose(level), *(choose(phrases.RUNNER_UP).format(label=share.label) for share in rival)]

    def _reactions(self) -> list[Reaction]:
        main, *rest = self._brief.evidence
        who = self._brief.who(main)
        cues = [phrases.CUE_NOUNS[item.label] for item in rest if item.label in phrases.CUE_NOUNS]
        quotes = [item.quote for item in rest if item.quote]
        plain = phrases.wordings(main, who)[0]
        grounds = [
            plain.replace(f"{who} looks", "they look") + (f", with {phrases.listed(cues)}" if cues else ""),
            plain + (f" during the words {quoted(quotes[0])}" if quotes else ""),
            self._random.choice(phrases.wordings(main, who)),
        ]
        first, second, *viewers = REACTIONS[main.label]
        return [
            Reaction(self._random.choice(emotions), f"{ground}, and {why}", view.format(who=who))
            for (view, emotions, why), ground in zip(
                [first, second, self._random.choice(viewers)], grounds, strict=True
            )
        ]
