"""How surely each face track is its person's. It only orders what a reviewer is shown, and is no probability."""

import functools
from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from gift.transforms.people.faces import Face, in_view_together
from gift.transforms.people.outfits import Outfit, lone_outfits, outfit_odds


def link_confidences(faces: Sequence[Face], people: Sequence[Sequence[int]]) -> dict[Face, float]:
    """By how much a track is more like its person's other tracks than like anyone whom it is never seen beside."""
    if not people:
        return {}
    lone = lone_outfits(faces)
    person_of = {face: at for at, own in enumerate(people) for face in own}
    by_person = outfit_odds(lone, [functools.reduce(Outfit.joined, (lone[face] for face in own)) for own in people])
    for pair in in_view_together(faces):
        for face, other in (pair, pair[::-1]):
            if other in person_of:
                by_person[face, person_of[other]] = -np.inf
    confidences = {}
    for at, own in enumerate(people):
        within = outfit_odds([lone[face] for face in own], [lone[face] for face in own])
        np.fill_diagonal(within, -np.inf)
        for row, face in enumerate(own):
            rival = np.delete(by_person[face], at).max(initial=-np.inf)
            margin = within[row].max() - max(rival, 0) if len(own) > 1 else -rival
            confidences[faces[face]] = round(float(expit(margin)), 3)
    return confidences
