"""What someone wears, as a viewer would put it. Nothing here speaks of age, gender, ethnicity or health."""

from collections.abc import Mapping

Worn = Mapping[str, float]  # How likely each description is. Clothes that are out of the frame have none.

_COLOURS = ("black", "white", "grey", "red", "blue", "green", "yellow", "orange", "pink", "purple", "brown", "beige")
_GARMENTS = ("shirt", "jacket", "sweater")
# Each choice is among descriptions that exclude one another. A description has one prompt or several.
TOPS = {f"in {colour}": [f"a person wearing a {colour} {garment}" for garment in _GARMENTS] for colour in _COLOURS}
ON_THE_HEAD = [
    {"with glasses": ["a face with glasses"], "": ["a face"]},
    {"in a hat": ["a person wearing a hat", "a person wearing a cap"], "": ["a person", "a person's hair"]},
]
DARK = "in dark clothes"  # Navy, charcoal and black are one to a viewer. Its figure is a share of the chest.
# How likely a description must be for its wearer, and how unlikely for everyone else.
_FOR_A_COLOUR, _FOR_DARK, _ON_THE_HEAD = (0.55, 0.15), (0.6, 0.25), (0.9, 0.4)
_LOOKS_BLACK, _TOO_DARK_FOR_A_COLOUR = 0.5, 0.55


def telling_clothes(worn: Mapping[str, Worn]) -> dict[str, str]:
    """For each person who surely wears something that all the others surely do not."""
    telling = {}
    for name, own in worn.items():
        rivals = [other for rival, other in worn.items() if rival != name]
        if description := next((description for description in own if _tells(description, own, rivals)), None):
            telling[name] = description
    return telling


def _tells(description: str, own: Worn, rivals: list[Worn]) -> bool:
    """Someone whose clothes were never seen might be wearing anything."""
    if description in TOPS and own.get(DARK, 0) > _TOO_DARK_FOR_A_COLOUR:
        return False
    if description == "in black" and any(rival.get(DARK, 1) > _LOOKS_BLACK for rival in rivals):
        return False
    sure, ruled_out = _FOR_A_COLOUR if description in TOPS else _FOR_DARK if description == DARK else _ON_THE_HEAD
    return own[description] >= sure and all(rival.get(description, 1) < ruled_out for rival in rivals)
