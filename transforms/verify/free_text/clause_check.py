"""Holds one predicate, of known people and in known stretches of time, against the scene."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from gift.schemas.cues import Cue, Move
from gift.schemas.labels import Emotion, FaceLabel
from gift.schemas.types import Claim, Evidence, Span, Timed, Verdict
from gift.transforms.claims.lookup import Finding, look_up, verdict_of
from gift.transforms.elements import Perceived
from gift.transforms.verify.free_text.lexicon import Predicate, Role
from gift.transforms.verify.free_text.reported_speech import Judge, Report, lines_reported
from gift.transforms.verify.free_text.roles import look_up_role
from gift.transforms.verify.free_text.when import When

_SHARE_FILLED = 0.5
_BRIEFEST_VIEW_SECONDS = 0.3
_OPPOSITE: dict[Verdict, Verdict] = {
    "supported": "contradicted",
    "contradicted": "supported",
    "unverified": "unverified",
}


class Held(NamedTuple):
    """`spans` are the times at which a supported claim holds."""

    verdict: Verdict
    evidence: Sequence[Evidence] = ()
    claims: Sequence[Claim] = ()
    spans: Sequence[Timed] = ()


UNVERIFIED = Held("unverified")


def all_of(parts: Sequence[Held]) -> Held:
    return Held(
        verdict_of(part.verdict for part in parts),
        [item for part in parts for item in part.evidence],
        [claim for part in parts for claim in part.claims],
        [span for part in parts for span in part.spans],
    )


class ClauseCheck:
    def __init__(self, scene: Perceived, judge: Judge, threshold: float) -> None:
        self._scene, self._judge, self._threshold = scene, judge, threshold
        self._lines = [item for item in scene.evidence if item.cue == Cue.LINE]

    def hold(self, predicate: Predicate, person: str | None, other: str | None, times: Sequence[When]) -> Held:
        """A claim must hold at one of the times, and a denial at all of them."""
        if predicate.is_denied and predicate.modality == "face":
            times = [part for when in times for part in self._in_view(person, when)]
        parts = [self._at(predicate, person, other, when) for when in times]
        if predicate.is_denied or not parts:
            return all_of(parts)
        return all_of([part for part in parts if part.verdict == "supported"] or _if_all_agree(parts))

    def _at(self, predicate: Predicate, person: str | None, other: str | None, when: When) -> Held:
        span = when.span
        claim = Claim(span.start, span.end, modality=predicate.modality, cue=predicate.cue, label=predicate.label)
        claim = replace(claim, person=person, toward=other)
        if predicate.report:
            finding = self._said(predicate.report, claim, is_denied=predicate.is_denied)
        elif predicate.cue in set(Role):
            finding = (
                look_up_role(predicate.cue, person, other, span, self._scene) if person else Finding("unverified", [])
            )
        else:
            finding = self._shown(claim)
        verdict, evidence = finding
        if verdict == "supported" and other and not self._is_toward(claim, evidence):
            verdict = "unverified"
        spans = [item for item in evidence if item.cue != Cue.PRESENCE]
        if predicate.is_denied:
            verdict, spans = _OPPOSITE[verdict], []
        elif verdict == "supported" and when.is_filled and _share_covered(spans, span) < _SHARE_FILLED:
            verdict = "unverified"
        stated = replace(claim, quote=predicate.report and predicate.report.words, is_denied=predicate.is_denied)
        return Held(verdict, evidence, [stated], spans or [span])

    def _shown(self, claim: Claim) -> Finding:
        if claim.cue not in (Cue.GAZE, *Move):
            claim = replace(claim, toward=None)
        findings = [look_up(form, self._scene) for form in _forms_that_count(claim)]
        supported = [item for finding in findings if finding.verdict == "supported" for item in finding.evidence]
        return Finding("supported", supported) if supported else findings[0]

    def _said(self, report: Report, claim: Claim, *, is_denied: bool) -> Finding:
        lines = lines_reported(report, self._lines, self._judge, self._threshold)
        own = [line for line in lines if claim.person in (None, line.person)]
        if timely := [line for line in own if line.overlap(claim) > 0]:
            return Finding("supported", timely)
        if lines and all(line.person for line in lines) and report.content and not is_denied:
            return Finding("contradicted", lines)
        return Finding("unverified", [])

    def _is_toward(self, claim: Claim, evidence: Sequence[Evidence]) -> bool:
        """Words or a smile go to the only other person there, or to the one whom their maker answers or faces."""
        if claim.cue in (Cue.GAZE, *Move, *Role):
            return True
        if {person.id for person in self._scene.people} == {claim.person, claim.toward}:
            return True
        by_id = {turn.id: turn.person for turn in self._scene.turns}
        replies = [turn for turn in self._scene.turns if claim.toward == by_id.get(turn.replies_to or "")]
        if any(turn.overlap(item) > 0 for turn in replies for item in evidence if item.cue == Cue.LINE):
            return True
        looks = [item for item in self._scene.evidence if (item.person, item.toward) == (claim.person, claim.toward)]
        return any(look.overlap(item) > 0 for look in looks if look.label == FaceLabel.LOOKING_AT for item in evidence)

    def _in_view(self, person: str | None, when: When) -> list[When]:
        presences = [item for item in self._scene.evidence if item.cue == Cue.PRESENCE and item.person == person]
        seen = [item for item in presences if item.overlap(when.span) >= _BRIEFEST_VIEW_SECONDS]
        return [When(Span(max(item.start, when.span.start), min(item.end, when.span.end))) for item in seen]


def _forms_that_count(claim: Claim) -> list[Claim]:
    """A laugh is a smile too, a smile looks happy, and a turn toward someone is a look."""
    smile = replace(claim, cue=Cue.SMILE, label=FaceLabel.SMILING)
    if claim.cue == Cue.SMILE:
        return [claim, replace(claim, cue=Cue.LAUGH, label=FaceLabel.LAUGHING)]
    if (claim.modality, claim.label) == ("face", Emotion.HAPPY):
        return [claim, smile]
    if claim.label == FaceLabel.LOOKING_AT:
        return [claim, replace(claim, label=FaceLabel.TURNING_TO)]
    return [claim]


def _if_all_agree(parts: Sequence[Held]) -> Sequence[Held]:
    return (
        parts
        if all(part.verdict == "contradicted" for part in parts)
        else [part._replace(verdict="unverified") for part in parts]
    )


def _share_covered(items: Sequence[Timed], span: Timed) -> float:
    return sum(max(0.0, item.overlap(span)) for item in items) / max(span.seconds, 1e-3)
