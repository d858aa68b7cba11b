"""Puts one record through each check in turn."""

import dataclasses
import functools
from collections.abc import Callable

from msgspec.structs import replace

from gift.schemas.reasons import Reason
from gift.schemas.types import Check, Record, rejected
from gift.schemas.validation import first_fault
from gift.transforms.verify import grounding, interpretation
from gift.transforms.verify.case import Case
from gift.transforms.verify.free_text.reported_speech import Judge
from gift.transforms.verify.steps import judged_steps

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
    Reason.ENTAILMENT: grounding.support,
}


def verify_record(case: Case, judge: Judge, threshold: float) -> Record:
    """The record with its verdicts and the checks that it passed, or a Rejected with the first that it failed."""
    if fault := first_fault("record", case.record):
        return rejected(replace(case.record, checks=[Check(Reason.SCHEMA, False)]), Reason.SCHEMA, fault)
    record = _with_verdicts(case, judge, threshold)
    case = dataclasses.replace(case, record=record)
    passed = [Check(Reason.SCHEMA, True)]
    rules = RULES
    if case.is_proposed:
        rules = RULES | {Reason.CLAIMS: functools.partial(interpretation.claims, judge=judge, threshold=threshold)}
    for reason, rule in rules.items():
        if fault := rule(case):
            return rejected(replace(record, checks=[*passed, Check(reason, False)]), reason, fault)
        passed.append(Check(reason, True))
    return replace(record, checks=passed)


def _with_verdicts(case: Case, judge: Judge, threshold: float) -> Record:
    """A free sentence may rest on evidence that its question did not cite."""
    steps = judged_steps(case, judge, threshold)
    found = [name for step in steps if step.verdict == "supported" for name in step.evidence_ids]
    return replace(case.record, steps=steps, evidence_ids=list(dict.fromkeys([*case.record.evidence_ids, *found])))
