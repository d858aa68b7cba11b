"""Decides whose each voice is: a face's, someone's who is never seen, or unsure."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gift.schemas.types import Timed
from gift.transforms.people.timbre import timbre_odds
from gift.transforms.people.voices import Voice

# Log odds.
_SEEN_SILENT, _SEEN_TALKING, _BEYOND_DOUBT = -1.5, 1.0, 3.0
_SOUNDS_LIKE_ANOTHER = -1.5
_NEARBY_SECONDS = 30
_FEWEST_SECONDS_UNSEEN = 1.5
_FEW_VOICES = 2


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
    owners: list[Owner | None] = []
    for at, (voice, face) in enumerate(zip(voices, faces, strict=True)):
        spoken = [pieces[piece] for piece in voice.pieces]
        nearby = [other for other, spans in enumerate(in_view) if _are_near(spans, spoken)]
        is_slight = not voice.given and sum(piece.seconds for piece in spoken) < _FEWEST_SECONDS_UNSEEN
        if nearby:
            is_unsure = is_slight or _may_be_seen(voice, nearby, faces) or _may_be_another(at, voices, faces, distance)
        else:
            is_unsure = is_slight and len(voices) > _FEW_VOICES
        if face is not None:
            owners.append(Owner(face=face))
        else:
            owners.append(None if is_unsure else Owner(unseen_voice=at))
    return owners


def _may_be_seen(voice: Voice, nearby: Sequence[int], taken: Sequence[int | None]) -> bool:
    """A face without a voice must be seen silent to be ruled out. One with a voice need only not be seen talking."""
    fits = voice.fit_to_faces
    return any(fits[face] > (_SEEN_TALKING if face in taken else _SEEN_SILENT) for face in nearby)


def _may_be_another(at: int, voices: Sequence[Voice], faces: Sequence[int | None], distance: float) -> bool:
    own = voices[at]
    pairs = zip(voices, faces, strict=True)
    known = [voice.timbre for voice, face in pairs if face is not None or voice.timbre.weight > own.timbre.weight]
    return bool(known) and not own.given and timbre_odds([own.timbre], known, distance).max() > _SOUNDS_LIKE_ANOTHER


def lead(fits: np.ndarray) -> float:
    """By how much the best face's log odds are ahead of the next one's, and of "none of them"."""
    runner_up, best = np.sort([0, 0, *fits])[-2:]
    return float(best - runner_up)


def _owning_faces(voices: Sequence[Voice], confidence: float) -> list[int | None]:
    """Surest first. A face has one voice, so one that is taken is no longer a candidate, nor a rival."""
    faces: list[int | None] = [None] * len(voices)
    fits = np.array([voice.fit_to_faces for voice in voices])
    while fits.size and fits.max() > 0:
        odds = np.expm1(np.clip(fits, 0, 60))
        chances = odds / (1 + odds.sum(1, keepdims=True))
        surest, face = np.unravel_index(chances.argmax(), chances.shape)
        if chances[surest, face] < confidence:
            break
        faces[surest] = int(face)
        fits[surest] = fits[:, face] = -np.inf
    for at, voice in enumerate(voices):  # A shout or a whisper can sound like a second voice.
        is_heard_alone = voice.timbre.weight > 0 and not voice.given
        if faces[at] is None and is_heard_alone and lead(voice.fit_to_faces) >= _BEYOND_DOUBT:
            faces[at] = int(voice.fit_to_faces.argmax())
    return faces


def _are_near(seen: Sequence[Timed], spoken: Sequence[Timed]) -> bool:
    return any(span.overlap(piece) > -_NEARBY_SECONDS for span in seen for piece in spoken)
