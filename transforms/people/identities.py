"""Joins outfits into people. Clothes change between scenes and look different from afar, so heads and voices vote."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from gift.transforms.people.agglomerate import agglomerate
from gift.transforms.people.faces import Face, in_reverse_shots, in_view_together, pairs_within
from gift.transforms.people.outfits import IN_THE_REVERSE_SHOT, Outfit, outfit_odds
from gift.transforms.people.timbre import Timbre, timbre_odds

# Log odds. The slopes are from logistic regression on pairs of tracks in the long tuning source.
_BY_HEAD, _BY_FIGURE, _BIAS = 31.0, 13.0, -34.8
_IN_ONE_SCENE = -2.0  # Nobody changes clothes within a scene, and its light makes all heads alike.
_NOBODY_NEW = 0.6  # What is left over once the likest are joined is more often someone known than a newcomer.
_MOST_BY_VOICE, _MOST_BY_VOICE_AMONG_MANY, _MANY_OUTFITS = 3.0, 0.8, 12  # Among many, two voices agree by chance.
_EARLY_MARGIN = 1.5
_SCENE_SECONDS = 10.0


class Identity(NamedTuple):
    outfits: list[int]
    timbre: Timbre

    def joined(self, other: "Identity") -> "Identity":
        return Identity([*self.outfits, *other.outfits], self.timbre + other.timbre)


class Identities(NamedTuple):
    """Each person's faces, and for two people, how surely they are not one."""

    faces: list[list[int]]
    strangers: np.ndarray


def link_identities(
    faces: Sequence[Face], outfits: Sequence[Outfit], timbres: Sequence[Timbre], leniency: float, distance: float
) -> Identities:
    """`timbres` has what each outfit was plainly seen to say."""
    if not outfits:
        return Identities([], np.zeros((0, 0)))
    by_looks, together = _by_looks(faces, outfits)
    most = _MOST_BY_VOICE if len(outfits) < _MANY_OUTFITS else _MOST_BY_VOICE_AMONG_MANY
    weights = np.sqrt([outfit.weight for outfit in outfits])

    def scores(rows: Sequence[Identity], columns: Sequence[Identity]) -> np.ndarray:
        first, second = (_shares(side, weights) for side in (rows, columns))
        by_voice = timbre_odds([row.timbre for row in rows], [column.timbre for column in columns], distance)
        odds = first @ by_looks @ second.T + np.clip(by_voice, -most, most) + leniency
        return np.where(first @ together @ second.T > 0, -np.inf, odds)

    alone = [Identity([at], timbre) for at, timbre in enumerate(timbres)]
    people = agglomerate(alone, scores, Identity.joined, _EARLY_MARGIN)
    strangers = expit(-scores(people, people))
    np.fill_diagonal(strangers, 0)
    return Identities(
        [sorted(face for at in person.outfits for face in outfits[at].faces) for person in people], strangers
    )


def _shares(people: Sequence[Identity], weights: np.ndarray) -> np.ndarray:
    shares = np.zeros((len(people), len(weights)), np.float32)
    for row, person in zip(shares, people, strict=True):
        row[person.outfits] = weights[person.outfits] / weights[person.outfits].sum()
    return shares


def _by_looks(faces: Sequence[Face], outfits: Sequence[Outfit]) -> tuple[np.ndarray, np.ndarray]:
    """For each two outfits: the log odds that they are one person's, and whether they are ever in view at once."""
    outfit_of = {face: at for at, outfit in enumerate(outfits) for face in outfit.faces}

    def marked(pairs: Sequence[tuple[int, int]]) -> np.ndarray:
        table = np.zeros((len(outfits),) * 2, np.float32)
        for one, other in pairs:
            table[outfit_of[one], outfit_of[other]] = table[outfit_of[other], outfit_of[one]] = 1
        return table

    heads = np.array([outfit.head / outfit.weight for outfit in outfits])
    figures = np.array([outfit.figure / outfit.weight for outfit in outfits])
    in_one_scene = marked(list(pairs_within([face.span for face in faces], _SCENE_SECONDS)))
    by_head = _BY_HEAD * heads @ heads.T + _BY_FIGURE * figures @ figures.T + _BIAS
    by_head = np.where(in_one_scene, np.minimum(by_head, 0) + _IN_ONE_SCENE, by_head)
    by_outfit = outfit_odds(outfits, outfits) + _NOBODY_NEW + IN_THE_REVERSE_SHOT * marked(in_reverse_shots(faces))
    return np.maximum(by_outfit, by_head), marked(in_view_together(faces))
