"""Other rules for which proposals to keep, applied to those that were judged."""

from collections.abc import Callable

from gift.schemas.cues import Cue
from gift.schemas.types import Record, Rejected

_LEAST_SURE = (Cue.NOD, Cue.HEAD_SHAKE, Cue.GAZE, Cue.AROUSAL)


def is_kept(record: Record) -> bool:
    return not isinstance(record, Rejected)


def _rests_on(record: Record, *cues: str) -> bool:
    return any(claim.cue in cues for step in record.steps or () for claim in step.claims)


WAYS: dict[str, Callable[[Record], bool]] = {
    "as built": is_kept,
    "ignore the rereading": lambda own: not isinstance(own, Rejected) or "rereading it" in own.detail,
    "no sightings": lambda own: is_kept(own) and not _rests_on(own, Cue.SIGHTING),
    "no nods, shakes, looks or arousal": lambda own: is_kept(own) and not _rests_on(own, *_LEAST_SURE),
    "only who questions": lambda own: is_kept(own) and own.instruction.startswith("Who "),
}
