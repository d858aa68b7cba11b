"""Gives each step of a record its verdict: by looking its claims up, or by reading its text."""

from msgspec.structs import replace

from gift.schemas.types import Step
from gift.transforms.claims.lookup import look_up, verdict_of
from gift.transforms.verify.case import Case
from gift.transforms.verify.free_text.reading import Checker, Reading
from gift.transforms.verify.free_text.reported_speech import Judge


def judged_steps(case: Case, judge: Judge, threshold: float) -> list[Step]:
    reading = Reading(Checker(case.scene, case.clip, case.references, judge, threshold))
    judged = []
    for step in case.record.steps or ():
        if step.claims:
            verdict = verdict_of(look_up(claim, case.scene).verdict for claim in step.claims)
            judged.append(replace(step, verdict=verdict))
        elif case.without_given(step.text) != step.text:
            judged.append(step)
        else:
            read = reading.step(step.text)
            judged.append(replace(read, inferred=read.inferred or step.inferred))
    return judged
