"""Reads one text sentence by sentence, and gives each sentence its verdict."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gift.schemas.types import Span, Step, Timed
from gift.transforms.elements import Perceived
from gift.transforms.verify.free_text.cast import NOBODY, Cast
from gift.transforms.verify.free_text.clause_check import UNVERIFIED, ClauseCheck, Held, all_of
from gift.transforms.verify.free_text.clauses import SUBJECT, Clause, clauses_of
from gift.transforms.verify.free_text.lexicon import Predicate
from gift.transforms.verify.free_text.mentions import PERSON, Tokens
from gift.transforms.verify.free_text.ordering import in_order, times_beside
from gift.transforms.verify.free_text.predicates import predicate_of
from gift.transforms.verify.free_text.reported_speech import Judge
from gift.transforms.verify.free_text.rewording import plainly
from gift.transforms.verify.free_text.sounds import sound_heard
from gift.transforms.verify.free_text.when import When, without_time
from gift.transforms.verify.free_text.who import ByLooks
from gift.transforms.wording.references import References
from gift.transforms.wording.terms import sentences_of

_AS_SUBJECT = {"him": "he", "her": "she", "them": "they"}
_CROWD = re.compile("audience|crowd")
_ASKS_WHY = re.compile(rf"^(?:why|when|how long) (?:does|did|do|is|are|was) (?={PERSON})")


class Checker(NamedTuple):
    """What reading needs of one scene. `span` is the part of it that the text is about."""

    scene: Perceived
    span: Timed
    references: References
    judge: Judge
    threshold: float
    by_looks: ByLooks | None = None


class _Parsed(NamedTuple):
    """A clause, with its pronouns replaced by the tokens that they stand for."""

    text: str
    when: When | None
    subject: str = ""
    predicate: Predicate | None = None


class Reading:
    """Pronouns, and words such as "then", reach back into the earlier sentences."""

    def __init__(self, checker: Checker) -> None:
        self._scene, self._span = checker.scene, Span(checker.span.start, checker.span.end)
        self._check = ClauseCheck(checker.scene, checker.judge, checker.threshold)
        self._tokens = Tokens(checker.references)
        self._cast = Cast(self._tokens, checker.scene, checker.by_looks, self._does)
        self._subject = ""
        self._last = UNVERIFIED

    def answer(self, question: str, response: str) -> list[Step]:
        false_premise = self.false_premise(question) if question else None
        return [*filter(None, [false_premise]), *map(self.step, sentences_of(response))]

    def step(self, sentence: str) -> Step:
        return self._step(sentence, self._tokens.mask(plainly(sentence)))

    def false_premise(self, question: str) -> Step | None:
        """A question claims only what it takes for granted, so it gets a step only if the scene contradicts that."""
        masked = self._tokens.mask(question)
        step = self._step(question, _ASKS_WHY.sub("", masked))
        self._subject, self._last = next(iter(re.findall(PERSON, masked)), ""), UNVERIFIED
        return step if step.verdict == "contradicted" else None

    def _step(self, sentence: str, masked: str) -> Step:
        clauses = clauses_of(masked)
        self._cast.note(masked)
        if clauses[0].is_backdrop and (main := re.match(PERSON, clauses[1].text)):  # "After nodding, the host..."
            self._subject = main[0]
        held = all_of(self._tied(clauses))
        evidence_ids = list(dict.fromkeys(item.id for item in held.evidence))
        return Step(sentence, evidence_ids, held.verdict, clauses[-1].link == "because", list(held.claims))

    def _tied(self, clauses: Sequence[Clause]) -> list[Held]:
        """Each clause by itself, and then as it stands to the one before."""
        parsed = [_Parsed("", None) if clause.link == "because" else self._parse(clause.text) for clause in clauses]
        results = [self._held(clause) for clause in parsed]
        for at, clause in enumerate(clauses):
            before = results[at - 1] if at else self._last
            if clause.link in ("while", "when"):
                is_backdrop_first = not at or clauses[at - 1].is_backdrop
                main, backdrop = (at, before) if is_backdrop_first else (at - 1, results[at])
                if backdrop.verdict == "supported":
                    results[main] = self._held(parsed[main], times_beside(clause.link, backdrop.spans))
                else:
                    results[main] = all_of([results[main], UNVERIFIED])
            elif clause.link in ("then", "after", "before"):
                results[at] = _ordered(clause, before, results[at])
        self._last = results[-1]
        return results

    def _parse(self, text: str) -> _Parsed:
        """In the order of the text, as a clause may take its subject from the last."""
        text, when = without_time(text, self._span)
        subject = re.match(rf"({SUBJECT}),? ", text)
        if subject and subject[1] in _AS_SUBJECT.values():
            self._subject = self._cast.antecedent(subject[1], prefer=self._subject)
        elif subject:
            self._subject = subject[1]
        predicate = self._predicate(text[subject.end() :] if subject else text)
        if predicate and predicate.other in _AS_SUBJECT:
            token = self._cast.antecedent(_AS_SUBJECT[predicate.other], never=self._subject)
            predicate = predicate._replace(other=token or predicate.other)
        return _Parsed(text, when, self._subject, predicate)

    def _predicate(self, text: str) -> Predicate | None:
        predicate = predicate_of(text)
        if not (predicate and (report := predicate.report)):
            return predicate
        clause, content = self._tokens.unmask(report.clause), report.content and self._tokens.unmask(report.content)
        return predicate._replace(report=report._replace(clause=clause, content=content))

    def _held(self, clause: _Parsed, beside: Sequence[When] | None = None) -> Held:
        times = list(beside or [When(self._span)])
        if clause.when:
            times = [clause.when] if any(when.span.overlap(clause.when.span) > 0 for when in times) else []
        predicate = clause.predicate
        is_of_a_sound = predicate is None or (predicate.report and not predicate.report.content)
        sound = sound_heard(clause.text, self._scene, times)
        if (is_of_a_sound and sound.evidence) or not (predicate and clause.subject) or _CROWD.search(clause.subject):
            return sound
        other = self._cast.counterpart(predicate.other, clause.subject) if predicate.other else None
        if predicate.other and other is None:
            return UNVERIFIED
        if clause.subject.startswith(NOBODY):
            predicate = predicate._replace(is_denied=not predicate.is_denied)
        return all_of([self._check.hold(predicate, one, other, times) for one in self._cast.subjects(clause.subject)])

    def _does(self, person: str, deed: str) -> bool:
        text, when = without_time(deed, self._span)
        predicate = self._predicate(text)
        if predicate is None or predicate.other:
            return False
        return self._check.hold(predicate, person, None, [when or When(self._span)]).verdict == "supported"


def _ordered(clause: Clause, before: Held, own: Held) -> Held:
    if own.verdict != "supported":
        return own
    if before.verdict != "supported" or any(claim.is_denied for claim in (*before.claims, *own.claims)):
        return own._replace(verdict="unverified")
    earlier, later = (own, before) if clause.link == "after" else (before, own)
    return own._replace(verdict=in_order(earlier.spans, later.spans))
