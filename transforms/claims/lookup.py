"""Holds one claim against a scene."""

from collections.abc import Iterable
from typing import NamedTuple

from gift.schemas.cues import AFFECT_CUES, Cue, Move
from gift.schemas.types import Claim, Evidence, Verdict
from gift.transforms.claims.absence import no_interruption, no_smile, no_speech
from gift.transforms.claims.moves import evidence_for_move
from gift.transforms.elements import Perceived
from gift.transforms.wording.terms import contains

_SHARE_IN_COMMON = 0.5  # Of the shorter of a claim and its evidence.
_ROUNDING_SECONDS = 0.06
_SHARE_OF_CLAIM_RULED_OUT = 0.7
_MOVES = set(Move)


class Finding(NamedTuple):
    """`evidence` is what settles it, either way."""

    verdict: Verdict
    evidence: list[Evidence]


def claim_of(item: Evidence) -> Claim:
    quote = item.quote if item.cue == Cue.LINE else None
    return Claim(
        item.start,
        item.end,
        modality=item.modality,
        cue=item.cue,
        label=item.label,
        person=item.person,
        toward=item.toward,
        quote=quote,
    )


def look_up(claim: Claim, scene: Perceived) -> Finding:
    if shown := _showing(claim, scene):
        return Finding("contradicted" if claim.is_denied else "supported", shown)
    if ruling_out := _ruling_out(claim, scene):
        return Finding("supported" if claim.is_denied else "contradicted", ruling_out)
    return Finding("unverified", [])


def verdict_of(parts: Iterable[Verdict]) -> Verdict:
    """The whole is supported only when every part is."""
    verdicts = set(parts)
    if "contradicted" in verdicts:
        return "contradicted"
    return "supported" if verdicts == {"supported"} else "unverified"


def _showing(claim: Claim, scene: Perceived) -> list[Evidence]:
    if claim.cue in _MOVES:
        return evidence_for_move(claim, scene)
    return [
        item
        for item in _of_its_cue_and_time(claim, scene)
        if claim.person in (None, item.person)
        and claim.label in (None, item.label)
        and claim.toward in (None, item.toward)
        and (not claim.quote or contains(item.quote or "", claim.quote))
    ]


def _ruling_out(claim: Claim, scene: Perceived) -> list[Evidence]:
    if claim.person is None:
        return []
    if claim.modality == "face" and claim.cue in (Cue.SMILE, Cue.LAUGH):
        return no_smile(scene, claim.person, claim)
    if claim.cue == Move.INTERRUPTION:
        return no_interruption(scene, claim.person, claim)
    if claim.cue in (Cue.TURN, Cue.LINE, *Move):
        return _said_by_another(claim, scene) or no_speech(scene, claim.person, claim)
    own = [item for item in _of_its_cue_and_time(claim, scene) if item.person == claim.person]
    if claim.cue in AFFECT_CUES or (claim.toward and all(item.toward for item in own)):
        # A face has one expression at a time, and looks one way.
        covered = sum(item.overlap(claim) for item in own)
        return own if covered >= _SHARE_OF_CLAIM_RULED_OUT * claim.seconds else []
    return []


def _said_by_another(claim: Claim, scene: Perceived) -> list[Evidence]:
    if not claim.quote:
        return []
    lines = [item for item in scene.evidence if item.cue == Cue.LINE and contains(item.quote or "", claim.quote)]
    return lines if all(line.person not in (None, claim.person) for line in lines) else []


def _of_its_cue_and_time(claim: Claim, scene: Perceived) -> list[Evidence]:
    return [
        item
        for item in scene.evidence
        if (item.modality, item.cue) == (claim.modality, claim.cue)
        and item.overlap(claim) >= _SHARE_IN_COMMON * min(item.seconds, claim.seconds) - _ROUNDING_SECONDS
    ]
