"""A screen behind a speaker shows them a second time. That face is a picture, and no second person."""

from collections import defaultdict
from collections.abc import Sequence

from gift.transforms.people.faces import Face, in_view_together
from gift.transforms.people.outfits import link_outfits, lone_outfits, outfit_odds

_ALIKE, _ALIKE_FROM_AFAR = 3.0, 1.0  # Log odds. Far faces never reach those of close ones.
_FAR_PIXELS = 40
_MOST_SHARE_SHOWN_TWICE = 0.35  # Two who dress alike and are often seen together are two people.


def without_screens(faces: Sequence[Face], leniency: float) -> list[Face]:
    """Of each such pair, the one that is seen for longer stays."""
    outfits = link_outfits(faces, leniency)
    outfit_of = {face: at for at, outfit in enumerate(outfits) for face in outfit.faces}
    alone, pairs = lone_outfits(faces), defaultdict(list)
    for one, other in in_view_together(faces):
        pairs[frozenset([outfit_of[one], outfit_of[other]])].append((one, other))

    def are_alike(one: int, other: int) -> bool:
        is_far = min(faces[one].look.face_pixels, faces[other].look.face_pixels) < _FAR_PIXELS
        return outfit_odds([alone[one]], [alone[other]]).item() > (_ALIKE_FROM_AFAR if is_far else _ALIKE)

    def standing(face: int) -> tuple[int, float]:
        return round(faces[face].span.seconds), outfits[outfit_of[face]].weight

    pictures = set()
    for both, together in pairs.items():
        seen = sum(faces[face].span.seconds for outfit in both for face in outfits[outfit].faces)
        twice = sum(faces[one].span.overlap(faces[other].span) for one, other in together)
        if twice < _MOST_SHARE_SHOWN_TWICE * (seen - twice):
            alike = [pair for pair in together if are_alike(*pair)]
            pictures |= {min(pair, key=standing) for pair in alike}
    return [face for at, face in enumerate(faces) if at not in pictures]
