"""Puts one record through each check in turn."""

from collections.abc import Callable

from msgspec.structs import replace

from gift.schemas.reasons import Reason
from gift.schemas.types import Check, Record, rejected
from gift.schemas.validation import first_fault
from gift.transforms.elements import Question
from gift.transforms.verify import grounding
from gift.transforms.verify.case import Case
from gift.transforms.verify.entailed import Judge, free_sentences, premise_of, unsupported

# Each gives the fault that it found, or None.
RULES: dict[Reason, Callable[[Case], str | None]] = {
    Reason.REFERENCES: grounding.references,
    Reason.QUOTES: grounding.quotes,
    Reason.PEOPLE: grounding.people,
    Reason.CLAIMS: grounding.claims,
    Reason.TIMES: grounding.times,
    Reason.PERSONAL: grounding.personal,
    Reason.GIVEAWAY: grounding.giveaway,
    Reason.MODALITIES: grounding.modalities,
}


def verify_record(case: Case, question: Question, judge: Judge, threshold: float) -> Record:
    """The record with the checks that it passed, or a Rejected with the first that it failed."""
    passed: list[Check] = []

    def failing(reason: Reason, fault: str, score: float | None = None) -> Record:
        return rejected(replace(case.record, checks=[*passed, Check(reason, False, score)]), reason, fault)

    if fault := first_fault("record", case.record):
        return failing(Reason.SCHEMA, fault)
    for reason, rule in RULES.items():
        if fault := rule(case):
            return failing(reason, fault)
        passed.append(Check(reason, True))
    if sentences := free_sentences(case, question):
        failed, score = unsupported(sentences, premise_of(case, question), judge, threshold)
        if failed:
            return failing(Reason.ENTAILMENT, f"the evidence does not support: {failed}", score)
        passed.append(Check(Reason.ENTAILMENT, True, score))
    return replace(case.record, checks=[Check(Reason.SCHEMA, True), *passed])
