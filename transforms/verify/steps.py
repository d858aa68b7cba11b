"""Gives each step of a record its verdict: by looking its claims up, or by reading its text."""

from msgspec.structs import replace

from gift.schemas.cues import Cue
from gift.schemas.types import Step, Verdict
from gift.transforms.claims.lookup import look_up, verdict_of
from gift.transforms.verify.case import Case
from gift.transforms.verify.free_text.reading import Checker, Reading
from gift.transforms.verify.free_text.reported_speech import Judge


def judged_steps(case: Case, judge: Judge, threshold: float) -> list[Step]:
    reading = Reading(Checker(case.scene, case.clip, case.references, judge, threshold))
    judged = []
    for step in case.record.steps or ():
        if is_sighting(step):
            ruled_out = reading.step(step.text).verdict == "contradicted"
            verdict: Verdict = "supported" if step.seen_by else "unverified"
            judged.append(replace(step, verdict="contradicted" if ruled_out else verdict))
        elif step.claims:
            verdict = verdict_of(look_up(claim, case.scene).verdict for claim in step.claims)
            is_uncited = verdict == "supported" and not step.evidence_ids
            judged.append(replace(step, verdict="unverified" if is_uncited else verdict))
        elif case.without_given(step.text) != step.text:
            judged.append(step)
        else:
            read = reading.step(step.text)
            rests_on = step.evidence_ids or read.evidence_ids
            if step.inferred and read.verdict == "supported":  # Its facts hold, which does not prove its reading.
                read = replace(read, verdict="unverified")
            judged.append(replace(read, inferred=read.inferred or step.inferred, evidence_ids=rests_on))
    return judged


def is_sighting(step: Step) -> bool:
    """It tells what a model saw in the frames, and no perceiver did."""
    return any(claim.cue == Cue.SIGHTING for claim in step.claims)
