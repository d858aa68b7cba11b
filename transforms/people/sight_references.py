"""Words that pick a person out for someone who only sees the clip."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gift.runtime.text import seconds
from gift.transforms.people.clothes import Worn, telling_clothes
from gift.transforms.people.places import Box, coordinates, place_at_a_glance, places_in

_SHARE_THAT_HOLDS = 0.9
_SHARE_OF_STRAYS = 0.05
_MOST_SHOTS_FOR_PLACE_FIRST = 1


class Moment(NamedTuple):
    """The faces of one frame. Those of a crowd or a picture are there too, under names that are no person's."""

    time: float
    boxes: Mapping[str, Box]


def lasting_references(worn: Mapping[str, Worn], moments: Sequence[Moment], shots: int) -> dict[str, str]:
    """For those of the people in `worn` who can be picked out all through the clip."""
    if len({name for moment in moments for name in moment.boxes}) == len(worn) == 1:
        return dict.fromkeys(worn, "the person on screen")
    places = _lasting_places(moments, across_cuts=shots > _MOST_SHOTS_FOR_PLACE_FIRST)
    by_place = {name: f"the person {place}" for name, place in places.items() if name in worn}
    by_clothes = {name: f"the person {clothes}" for name, clothes in telling_clothes(worn).items()}
    if shots <= _MOST_SHOTS_FOR_PLACE_FIRST:
        return by_clothes | by_place
    if len(worn) == 1:  # Before a crowd, whose clothes and places are not known.
        return dict.fromkeys(worn, "the main person on screen")
    return by_place | by_clothes


def momentary_reference(person: str, frames: Sequence[Moment]) -> str | None:
    """At the stored frame that shows them most plainly: among the fewest faces, and largest."""
    options = []
    for time, boxes in frames:
        if person in boxes:
            place = place_at_a_glance(person, boxes)
            height = boxes[person][3] - boxes[person][1]
            options.append(((place is None, len(boxes), -round(height, 1)), time, place or coordinates(boxes[person])))
    if not options:
        return None
    equals = [option for option in options if option[0] == min(options)[0]]
    _, time, place = equals[len(equals) // 2]
    return f"the person {place} at {seconds(time)}"


def _lasting_places(moments: Sequence[Moment], *, across_cuts: bool) -> dict[str, str]:
    """A place holds if it is nearly always this person's, and next to never another's.

    Across cuts it must be theirs in the other shots too, where a viewer would find someone else in it.
    """
    seen: Counter[str] = Counter()
    held: Counter[tuple[str, str]] = Counter()
    taken: Counter[str] = Counter()
    for moment in moments:
        places = places_in(moment.boxes)
        seen.update(list(moment.boxes))
        held.update(places.items())
        taken.update(places.values())
    return {
        name: place
        for (name, place), count in held.items()
        if count >= _SHARE_THAT_HOLDS * (len(moments) if across_cuts else seen[name])
        and taken[place] - count <= _SHARE_OF_STRAYS * count
    }
