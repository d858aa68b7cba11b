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
_SURE_OF_TOP, _SURE_ON_THE_HEAD = 0.6, 0.9
_RULED_OUT = 0.12


def telling_clothes(worn: Mapping[str, Worn]) -> dict[str, str]:
    """For each person who surely wears something that all the others surely do not."""
    telling = {}
    for name, own in worn.items():
        for description, probability in own.items():
            needed = _SURE_OF_TOP if description in TOPS else _SURE_ON_THE_HEAD
            rivals = [other.get(description, 1.0) for rival, other in worn.items() if rival != name]
            if probability >= needed and max(rivals, default=0) < _RULED_OUT:
                telling[name] = description
                break
    return telling
