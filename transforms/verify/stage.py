"""The verify stage: a clip's records, kept or rejected with the reason."""

import functools
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from gift.runtime.text import plain_words
from gift.schemas.reasons import Reason
from gift.schemas.types import Check, Record, Rejected, rejected
from gift.schemas.validation import first_fault
from gift.transforms.clip import ClipView
from gift.transforms.elements import Question, Verified, Written
from gift.transforms.engine.backends import TORCH
from gift.transforms.engine.stage import Memory, Stage
from gift.transforms.networks.catalogue import revision
from gift.transforms.settings import VerifySettings
from gift.transforms.verify.entailed import Judge, free_sentences, unsupported
from gift.transforms.verify.grounding import CHECKS, Case
from gift.transforms.wording import phrases

_ALIKE = 0.9


def case_of(record: Record, question: Question, clip: ClipView) -> Case:
    source = question.annotation
    given = [source.question, source.answer, source.caption] if source else []
    given += [text for r in source.reactions for text in (f"{r.view}: {r.reason}.",)] if source else []
    transcript = " ".join(word.text for word in clip.transcript.words)
    return Case(record, clip.ref, clip.evidence, transcript, [text for text in given if text])


def verify_record(case: Case, question: Question, judge: Judge, threshold: float) -> Record:
    """The record with the checks that it passed, or a Rejected with the first that it failed."""
    record, checks = case.record, []
    if fault := first_fault("record", record):
        return rejected(replace(record, checks=[Check("schema", False)]), Reason.SCHEMA, fault)
    for check in CHECKS:
        fault = check(case)
        checks.append(Check(check.__name__, fault is None))
        if fault:
            return rejected(replace(record, checks=checks), Reason(check.__name__), fault)
    if sentences := free_sentences(case, question):
        facts = [f"{phrases.between(i)}, {phrases.wordings(i, phrases.who(i))[0]}" for i in case.cited]
        premise = " ".join(map(phrases.sentence, [*facts, question.answer or ""]))
        failed, score = unsupported(sentences, premise, judge, threshold)
        checks.append(Check("entailment", failed is None, score))
        if failed:
            return rejected(
                replace(record, checks=checks), Reason.ENTAILMENT, f"the evidence does not support: {failed}"
            )
    return replace(record, checks=[Check("schema", True), *checks])


def lazy_judge(name: str) -> Judge:
    """The composer's sentences need no entailment model, so it loads only when one does."""

    @functools.cache
    def load() -> Judge:
        from gift.transforms.networks.entailment import Entailment

        return Entailment(name)

    def judge(premises: Sequence[str], hypotheses: Sequence[str]) -> np.ndarray:
        return load()(premises, hypotheses)

    return judge


class Verify(Stage):
    name = "verify"
    needs = ("transcribe", "perceive", "questions", "generate")
    backend = TORCH
    memory = Memory(models=0.7, batch=0.2)
    settings: VerifySettings

    def revisions(self) -> dict[str, str]:
        return {"entailment": revision(self.settings.model)}

    def load(self) -> Judge:
        return lazy_judge(self.settings.model)

    def run(self, clip: ClipView, models: Judge) -> Verified:
        written = clip.result("generate", Written)
        result = Verified([], [], [])
        for question, draft, declined in zip(clip.questions, written.records, written.declined, strict=True):
            if declined:
                record: Record = rejected(draft, Reason.UNWRITTEN, declined)
            else:
                record = verify_record(case_of(draft, question, clip), question, models, self.settings.entailment)
            if isinstance(record, Rejected):
                result.rejected.append(record)
            elif twin := next((other for other in result.kept if _near_duplicates(record, other)), None):
                result.rejected.append(rejected(record, Reason.DUPLICATE, f"it nearly repeats {twin.id}"))
            else:
                result.kept.append(record)
                result.twin_keys.append(question.twin_key)
        return result


def _near_duplicates(one: Record, other: Record) -> bool:
    def alike(a: str, b: str) -> bool:
        first, second = set(plain_words(a)), set(plain_words(b))
        return len(first & second) >= _ALIKE * len(first | second)

    same_facts = (one.kind, one.evidence_ids) == (other.kind, other.evidence_ids)
    return same_facts and alike(one.instruction, other.instruction) and alike(one.answer or "", other.answer or "")
