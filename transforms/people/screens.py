"""A screen behind a speaker shows them a second time. That face is a picture, and no second person."""

from collections import defaultdict
from collections.abc import Sequence

from gift.transforms.people.faces import Face, in_view_together
from gift.transforms.people.outfits import link_outfits, outfit_odds

_ALIKE = 2.0  # Log odds.
_MOST_SHARE_SHOWN_TWICE = 0.35  # Two who dress alike and are often seen together are two people.


def without_screens(faces: Sequence[Face], leniency: float) -> list[Face]:
    """Of each such pair, the one that is seen for longer stays."""
    outfits = link_outfits(faces, leniency)
    outfit_of = {face: at for at, outfit in enumerate(outfits) for face in outfit.faces}
    pairs = defaultdict(list)
    for one, other in in_view_together(faces):
        pairs[frozenset([outfit_of[one], outfit_of[other]])].append((faces[one], faces[other]))
    pictures = set()
    for (one, other), together in pairs.items():
        seen = sum(faces[face].span.seconds for face in outfits[one].faces | outfits[other].faces)
        twice = sum(first.span.overlap(second.span) for first, second in together)
        is_alike = outfit_odds([outfits[one]], [outfits[other]]).item() > _ALIKE
        if is_alike and twice < _MOST_SHARE_SHOWN_TWICE * (seen - twice):
            pictures |= {min(pair, key=lambda face: face.span.seconds) for pair in together}
    return [face for face in faces if face not in pictures]
