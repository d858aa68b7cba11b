"""Decides whose each voice is: a face's, someone's who is never seen, or unsure."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gift.schemas.types import Timed
from gift.transforms.people.timbre import timbre_odds
from gift.transforms.people.voices import Voice

_SEEN_SILENT = -1.5  # Log odds.
_SOUNDS_LIKE_ANOTHER = -1.5
_NEARBY_SECONDS = 30
_FEWEST_SECONDS_UNSEEN = 1.5


class Owner(NamedTuple):
    """Indices. A voice that is surely none of the faces' is its own owner."""

    face: int | None = None
    unseen_voice: int | None = None


def owners_of(
    voices: Sequence[Voice],
    pieces: Sequence[Timed],
    in_view: Sequence[Sequence[Timed]],
    confidence: float,
    distance: float,
) -> list[Owner | None]:
    """None is unsure. `in_view` has when each face is seen."""
    faces = _owning_faces(voices, confidence)
    owned = [voice.timbre for voice, face in zip(voices, faces, strict=True) if face is not None]
    owners: list[Owner | None] = []
    for at, (voice, face) in enumerate(zip(voices, faces, strict=True)):
        spoken = [pieces[piece] for piece in voice.pieces]
        if face is not None:
            owners.append(Owner(face=face))
        elif not (nearby := [other for other, spans in enumerate(in_view) if _are_near(spans, spoken)]):
            owners.append(Owner(unseen_voice=at))
        else:
            could_be_seen = any(other not in faces and voice.fit_to_faces[other] > _SEEN_SILENT for other in nearby)
            could_be_owned = bool(owned) and timbre_odds([voice.timbre], owned, distance).max() > _SOUNDS_LIKE_ANOTHER
            is_slight = sum(piece.seconds for piece in spoken) < _FEWEST_SECONDS_UNSEEN
            is_unsure = could_be_seen or (not voice.given and (could_be_owned or is_slight))
            owners.append(None if is_unsure else Owner(unseen_voice=at))
    return owners


def _owning_faces(voices: Sequence[Voice], confidence: float) -> list[int | None]:
    """Surest first. A face has one voice, so one that is taken is no longer a candidate, nor a rival."""
    faces: list[int | None] = [None] * len(voices)
    fits = np.array([voice.fit_to_faces for voice in voices])
    while fits.size and fits.max() > 0:
        odds = np.expm1(np.clip(fits, 0, 60))
        chances = odds / (1 + odds.sum(1, keepdims=True))
        voice, face = np.unravel_index(chances.argmax(), chances.shape)
        if chances[voice, face] < confidence:
            break
        faces[voice] = int(face)
        fits[voice] = fits[:, face] = -np.inf
    return faces


def _are_near(seen: Sequence[Timed], spoken: Sequence[Timed]) -> bool:
    return any(span.overlap(piece) > -_NEARBY_SECONDS for span in seen for piece in spoken)
