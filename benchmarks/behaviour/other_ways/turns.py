"""Turning toward or away from someone: a swing of the head at the start or the end of one of gift's looks."""

from collections.abc import Sequence

import numpy as np

from benchmarks.behaviour.other_ways.faces import Face
from gift.schemas.cues import Cue
from gift.schemas.labels import FaceLabel
from gift.schemas.types import Evidence, Span
from gift.transforms.behaviour.eyelines import eyeline

_HALF_A_TURN = 0.3  # Seconds.


def at_looks(label: FaceLabel, face: Face, _: Sequence[Face], degrees: float) -> list[Evidence]:
    head, claims = face.head, []
    for look in face.clip.evidence:
        if look.label == FaceLabel.LOOKING_AT and look.person == head.person:
            edge = look.start if label == FaceLabel.TURNING_TO else look.end
            turn = Span(edge - _HALF_A_TURN, edge + _HALF_A_TURN)
            before, after = np.interp([turn.start, turn.end], head.times, eyeline(head), np.nan, np.nan)
            if abs(after - before) > degrees:
                claims.append(face.claim(turn, Cue.GAZE, label, look.toward))
    return claims
