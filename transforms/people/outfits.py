"""Links face tracks that show one person in one set of clothes, which is how a viewer follows them across cuts."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from gift.transforms.people.agglomerate import agglomerate
from gift.transforms.people.faces import Face, in_reverse_shots, in_view_together, pairs_within
from gift.transforms.people.places import centre

# Log odds, after logistic regression on pairs of tracks. They lean to two people: a merge makes false records.
_BY_BUST, _BY_HEAD, _BIAS = 10.6, 8.5, -16.4
_BY_COLOURS, _EVEN_COLOURS = 9.1, 0.75
_BY_SIZE_GAP, _BY_SHARPNESS = 3.2, 1.6  # A far face is unlike its own close-up, and like every other far face.
_WHERE_THE_LAST_ONE_WAS = 3.0
IN_THE_REVERSE_SHOT = -1.0
_BY_CAST, _SMALL_CAST = 0.8, 6
_EARLY_MARGIN = 1.0
_SECONDS_OUT_OF_SIGHT = 5.0
_SAME_PLACE = 1.0  # Face widths.
_ENOUGH_SECONDS, _ENOUGH_PIXELS = 2.0, 70


@dataclass(frozen=True)
class Outfit:
    """Weighted sums over its tracks, so that a product of two means is the mean cosine of their tracks."""

    faces: frozenset[int]
    weight: float
    head: np.ndarray
    bust: np.ndarray
    figure: np.ndarray
    sharpness: float  # The log of a face's size, as a share of what is enough.
    colour_weight: float
    colours: np.ndarray

    def joined(self, other: "Outfit") -> "Outfit":
        return Outfit(
            self.faces | other.faces,
            self.weight + other.weight,
            self.head + other.head,
            self.bust + other.bust,
            self.figure + other.figure,
            self.sharpness + other.sharpness,
            self.colour_weight + other.colour_weight,
            self.colours + other.colours,
        )


def link_outfits(faces: Sequence[Face], leniency: float) -> list[Outfit]:
    """`faces` are in time order. `leniency` is added to every pair's log odds."""
    ties = _ties(faces)

    def scores(rows: Sequence[Outfit], columns: Sequence[Outfit]) -> np.ndarray:
        column_of = {face: at for at, outfit in enumerate(columns) for face in outfit.faces}
        best, worst = np.zeros((2, len(rows), len(columns)))
        for row, outfit in enumerate(rows):
            for other, tie in (pair for face in outfit.faces for pair in ties[face] if pair[0] in column_of):
                at = row, column_of[other]
                best[at], worst[at] = max(best[at], tie), min(worst[at], tie)
        return outfit_odds(rows, columns) + best + worst + leniency

    return agglomerate(lone_outfits(faces), scores, Outfit.joined, _EARLY_MARGIN)


def lone_outfits(faces: Sequence[Face]) -> list[Outfit]:
    bins = max((len(face.look.colours) // 2 for face in faces), default=0)
    return [_lone(at, face, bins) for at, face in enumerate(faces)]


def odds_of_a_return(faces: Sequence[Face]) -> float:
    """The more outfits a source has, the likelier it is that two look alike by chance."""
    return -_BY_CAST * math.log(max(1, len(link_outfits(faces, -_EARLY_MARGIN)) / _SMALL_CAST))


def outfit_odds(rows: Sequence[Outfit], columns: Sequence[Outfit]) -> np.ndarray:
    def cosines(part: Callable[[Outfit], np.ndarray]) -> np.ndarray:
        return np.array([part(row) for row in rows]) @ np.array([part(column) for column in columns]).T

    are_known = np.outer([row.colour_weight > 0 for row in rows], [column.colour_weight > 0 for column in columns])
    sharp_rows, sharp_columns = ([outfit.sharpness / outfit.weight for outfit in side] for side in (rows, columns))
    odds = _BIAS + _BY_BUST * cosines(lambda outfit: outfit.bust / outfit.weight)
    odds += _BY_HEAD * cosines(lambda outfit: outfit.head / outfit.weight)
    odds += _BY_COLOURS * are_known * (cosines(lambda o: o.colours / (o.colour_weight or 1)) - _EVEN_COLOURS)
    odds += _BY_SIZE_GAP * np.abs(np.subtract.outer(sharp_rows, sharp_columns))
    return odds + _BY_SHARPNESS * np.maximum.outer(sharp_rows, sharp_columns)


def _lone(at: int, face: Face, bins: int) -> Outfit:
    look = face.look
    weight = float(np.sqrt(min(1, face.span.seconds / _ENOUGH_SECONDS)) * min(1, look.face_pixels / _ENOUGH_PIXELS))

    def weighted(vector: bytes) -> np.ndarray:
        return weight * np.frombuffer(vector, np.float16).astype(np.float32)

    return Outfit(
        faces=frozenset([at]),
        weight=weight,
        head=weighted(look.head),
        bust=weighted(look.bust),
        figure=weighted(look.figure),
        sharpness=weight * math.log(min(1, look.face_pixels / _ENOUGH_PIXELS)),
        colour_weight=weight if look.colours else 0.0,
        colours=weighted(look.colours) if look.colours else np.zeros(bins, np.float32),
    )


def _ties(faces: Sequence[Face]) -> list[list[tuple[int, float]]]:
    """What the order of the shots says of two tracks, whatever they look like."""
    found = dict.fromkeys(in_view_together(faces), -np.inf) | dict.fromkeys(
        in_reverse_shots(faces), IN_THE_REVERSE_SHOT
    )
    for one, other in pairs_within([face.span for face in faces], _SECONDS_OUT_OF_SIGHT):
        before, after = faces[one], faces[other]
        if (before.clip, before.shot) == (after.clip, after.shot) and _is_in_the_same_place(before, after):
            found.setdefault((one, other), _WHERE_THE_LAST_ONE_WAS)
    ties: list[list[tuple[int, float]]] = [[] for _ in faces]
    for (one, other), tie in found.items():
        ties[one].append((other, tie))
        ties[other].append((one, tie))
    return ties


def _is_in_the_same_place(before: Face, after: Face) -> bool:
    last, first = before.look.track.boxes[-1], after.look.track.boxes[0]
    across, down = np.abs(np.subtract(centre(last), centre(first)))
    return bool(across < _SAME_PLACE * (last[2] - last[0]) and down < _SAME_PLACE * (last[3] - last[1]))
