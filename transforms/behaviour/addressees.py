"""Whom a turn addresses: the person whom its speaker looks toward for most of it."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from gift.schemas.labels import FaceLabel
from gift.schemas.types import Evidence, Turn

_LEAST_SHARE = 0.7
_BRIEFEST_SECONDS = 1.0  # Eyes leave for that long without the head.


def with_addressee(turn: Turn, evidence: Sequence[Evidence]) -> Turn:
    if turn.seconds < _BRIEFEST_SECONDS:
        return turn
    seconds: dict[str, float] = defaultdict(float)
    for item in evidence:
        if item.label == FaceLabel.LOOKING_AT and item.toward and turn.person and item.person == turn.person:
            seconds[item.toward] += max(0.0, item.overlap(turn))
    faced = [person for person, total in seconds.items() if total > _LEAST_SHARE * turn.seconds]
    return replace(turn, addresses=faced[0]) if len(faced) == 1 else turn
