"""Groups a source's pieces of speech into voices, by their sound and by whose mouth they fit, together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from gift.transforms.elements import VoicePiece
from gift.transforms.people.agglomerate import agglomerate
from gift.transforms.people.ties import NEVER_ONE
from gift.transforms.people.timbre import Timbre, timbre_odds, timbres_of

# Log odds.
_MOST_BY_NEIGHBOURS = 3.0
_MOST_BY_MOVEMENT = 2.0  # A dubbed mouth moves too.
_ONE_VOICE_BEFOREHAND = 0.8
_EARLY_MARGIN = 1.0
_TRUST_IN_FACES = 0.99
_ROUNDS = 2


@dataclass(frozen=True)
class Voice:
    """Sums over its pieces. `movement` and `synchrony` have the evidence for each of the source's faces."""

    pieces: frozenset[int]
    timbre: Timbre
    movement: np.ndarray
    synchrony: np.ndarray
    given: str | None

    def joined(self, other: "Voice") -> "Voice":
        return self._summed(other, 1, self.pieces | other.pieces)

    def without(self, other: "Voice") -> "Voice":
        return self._summed(other, -1, self.pieces - other.pieces)

    @property
    def fit_to_faces(self) -> np.ndarray:
        return np.minimum(self.movement, _MOST_BY_MOVEMENT) + self.synchrony

    @property
    def owners(self) -> np.ndarray:
        """How likely each face is to own it. What is left of 1 is "someone else"."""
        odds = np.expm1(np.clip(self.fit_to_faces, 0, 60))
        return odds / (1 + odds.sum())

    def _summed(self, other: "Voice", sign: int, pieces: frozenset[int]) -> "Voice":
        return replace(
            self,
            pieces=pieces,
            timbre=self.timbre + other.timbre * sign,
            movement=self.movement + sign * other.movement,
            synchrony=self.synchrony + sign * other.synchrony,
            given=self.given or other.given,
        )


class VoiceLinker:
    """`ties` is the evidence that two pieces close in time are one voice. `strangers` is, for two faces, how surely
    they are two people."""

    def __init__(
        self,
        pieces: Sequence[VoicePiece],
        ties: Mapping[tuple[int, int], float],
        movement: np.ndarray,
        synchrony: np.ndarray,
        strangers: np.ndarray,
        distance: float,
    ) -> None:
        self.alone = [
            Voice(frozenset([at]), timbre, movement[at], synchrony[at], piece.given)
            for at, (piece, timbre) in enumerate(zip(pieces, timbres_of(pieces), strict=True))
        ]
        self._strangers = strangers
        self._distance = distance
        self._ties: list[dict[int, float]] = [{} for _ in pieces]
        for (one, other), tie in ties.items():
            self._ties[one][other] = self._ties[other][one] = tie

    def voices(self) -> list[Voice]:
        given: dict[str, Voice] = {}
        for voice in self.alone:
            if voice.given:
                given[voice.given] = given[voice.given].joined(voice) if voice.given in given else voice
        groups = [*given.values(), *(voice for voice in self.alone if not voice.given)]
        for _ in range(_ROUNDS):
            groups = self._reassigned(agglomerate(groups, self.scores, Voice.joined, _EARLY_MARGIN))
        return sorted(
            agglomerate(groups, self.scores, Voice.joined, _EARLY_MARGIN), key=lambda voice: min(voice.pieces)
        )

    def chances(self, piece: int, voices: Sequence[Voice]) -> np.ndarray:
        """That the piece is each voice's, judged without its own part in it."""
        if self.alone[piece].given:
            return np.array([float(piece in voice.pieces) for voice in voices])
        return softmax(self._scores_alone(piece, voices))

    def scores(self, rows: Sequence[Voice], columns: Sequence[Voice]) -> np.ndarray:
        """The log odds that two groups are one voice."""
        table = timbre_odds([row.timbre for row in rows], [column.timbre for column in columns], self._distance)
        table += _ONE_VOICE_BEFOREHAND + self._by_neighbours(rows, columns) + self._by_faces(rows, columns)
        are_given = np.outer([bool(voice.given) for voice in rows], [bool(voice.given) for voice in columns])
        return np.where(are_given, -np.inf, table)

    def _scores_alone(self, piece: int, voices: Sequence[Voice]) -> np.ndarray:
        own = self.alone[piece]
        rest = [voice.without(own) if piece in voice.pieces else voice for voice in voices]
        return np.where([bool(voice.pieces) for voice in rest], self.scores([own], rest)[0], 0.0)

    def _reassigned(self, voices: list[Voice]) -> list[Voice]:
        """A piece that joined a voice on little evidence may fit another, now that both are known better."""
        for piece, own in enumerate(self.alone):
            if own.given:
                continue
            home = next(at for at, voice in enumerate(voices) if piece in voice.pieces)
            if (best := int(self._scores_alone(piece, voices).argmax())) != home:
                voices[home], voices[best] = voices[home].without(own), voices[best].joined(own)
                voices = [voice for voice in voices if voice.pieces]
        return voices

    def _by_neighbours(self, rows: Sequence[Voice], columns: Sequence[Voice]) -> np.ndarray:
        """The ties of one stretch repeat one another, so they count by their root."""
        column_of = {piece: at for at, voice in enumerate(columns) for piece in voice.pieces}
        sums, counts, clashes = np.zeros((3, len(rows), len(columns)))
        for row, voice in enumerate(rows):
            for piece in voice.pieces:
                for other, tie in self._ties[piece].items():
                    if other in column_of:
                        sums[row, column_of[other]] += tie
                        counts[row, column_of[other]] += 1
                        clashes[row, column_of[other]] += tie <= NEVER_ONE
        evidence = np.clip(sums / np.sqrt(np.maximum(counts, 1)), -_MOST_BY_NEIGHBOURS, _MOST_BY_NEIGHBOURS)
        return evidence + NEVER_ONE * clashes / np.sqrt(np.maximum(counts, 1))

    def _by_faces(self, rows: Sequence[Voice], columns: Sequence[Voice]) -> np.ndarray:
        """A face has one voice. Two groups differ if one's owner is seen silent in the other, or is not its owner."""
        first, second = (np.array([voice.owners for voice in side]) for side in (rows, columns))
        silent = [-np.expm1(np.minimum([voice.fit_to_faces for voice in side], 0)) for side in (rows, columns)]
        clash = np.maximum.reduce([first @ silent[1].T, silent[0] @ second.T, first @ self._strangers @ second.T])
        return np.log1p(-_TRUST_IN_FACES * clash) - np.log1p(-_TRUST_IN_FACES * first @ second.T)
