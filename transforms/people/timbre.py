"""How alike two sets of speech sound. A short piece's vector is noisy, and so says little either way."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gift.transforms.elements import VoicePiece

# In cosine distance: how far a piece's vector strays from its voice's, always and for want of length.
_NOISE, _NOISE_OF_A_SECOND, _MOST_NOISE = 0.05, 0.14, 0.2
_SHARE_BETWEEN_VOICES = 0.225  # Of the distance between two pieces. The rest is their noise.
_VOICES_APART, _LEAST_SPREAD, _SPREAD_OF_NOISE = 0.14, 0.02, 0.17
_SURE = 5.0
_NO_WEIGHT = 1e-6


@dataclass(frozen=True)
class Timbre:
    """A sum of vectors, each weighted by its precision."""

    weight: float
    vector: np.ndarray

    def __add__(self, other: "Timbre") -> "Timbre":
        return Timbre(self.weight + other.weight, self.vector + other.vector)

    def __mul__(self, factor: float) -> "Timbre":
        return Timbre(self.weight * factor, self.vector * factor)


def timbres_of(pieces: Sequence[VoicePiece]) -> list[Timbre]:
    silence = Timbre(0.0, np.zeros(max((len(piece.vector) // 2 for piece in pieces), default=0)))
    return [_timbre(piece) if piece.vector else silence for piece in pieces]


def timbre_odds(rows: Sequence[Timbre], columns: Sequence[Timbre], distance: float) -> np.ndarray:
    """The log-likelihood ratio for one voice. `distance` is that between two pieces, beyond which they differ."""
    (first, first_noise), (second, second_noise) = _means(rows), _means(columns)
    apart = np.add.outer(np.square(first).sum(1), np.square(second).sum(1)) / 2 - first @ second.T
    noise = np.add.outer(first_noise, second_noise)
    spread = _LEAST_SPREAD + _SPREAD_OF_NOISE * noise
    odds = (_SHARE_BETWEEN_VOICES * distance - (apart - noise)) * _VOICES_APART / spread**2
    return np.where(noise < 1, np.clip(odds, -_SURE, _SURE), 0.0)


def _timbre(piece: VoicePiece) -> Timbre:
    noise = min(_NOISE + _NOISE_OF_A_SECOND / piece.clear_seconds, _MOST_NOISE)
    return Timbre(1.0, np.frombuffer(piece.vector, np.float16).astype(float)) * (1 / noise)


def _means(timbres: Sequence[Timbre]) -> tuple[np.ndarray, np.ndarray]:
    weights = np.array([max(timbre.weight, _NO_WEIGHT) for timbre in timbres])
    return np.array([timbre.vector for timbre in timbres]) / weights[:, None], 1 / weights
