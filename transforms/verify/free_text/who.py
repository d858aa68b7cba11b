"""Whom a description means. Words for age, gender or ethnicity are set aside: they are never held against a face."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from gift.schemas.cues import Cue
from gift.transforms.elements import Perceived
from gift.transforms.people.places import Box, centre
from gift.transforms.verify.free_text.interview import in_role
from gift.transforms.verify.free_text.mentions import PLACE, Description
from gift.transforms.wording.terms import PERSONAL

# From words such as "a person in a white shirt" and the candidates, to whom they surely fit.
ByLooks = Callable[[str, Sequence[str]], str | None]
_SHARE_THAT_HOLDS = 0.8
_SIDE = 0.05  # Of the frame, from its middle.
_SAYS_NOTHING = re.compile(r"\b(?:old|older|younger|white|black|other|second|first|same|main|seated|standing)\b(?!-)")


def described(description: Description, scene: Perceived, by_looks: ByLooks | None) -> str | None:
    """None where the words fit nobody, or more than one person."""
    if description.people:
        return _only(description.people)
    people = list(dict.fromkeys(item.person for item in scene.evidence if item.cue == Cue.PRESENCE and item.person))
    place = re.search(PLACE, f"{description.kind} {description.details}")
    if place:
        return _in_place(place[0], scene)
    kind = " ".join(_SAYS_NOTHING.sub(" ", PERSONAL.sub(" ", description.kind)).split())
    if looks := " ".join(filter(None, (kind, "person", description.details))).removeprefix("person").strip():
        phrase = f"a {kind} person {description.details}" if kind else f"a person {looks}"
        fitting = by_looks(" ".join(phrase.split()), people) if by_looks and people else None
        return fitting or in_role(description.noun, scene)
    if description.noun == "speaker":
        return _only({turn.person for turn in scene.turns})
    if person := in_role(description.noun, scene):
        return person
    return _only({*people, *(person.id for person in scene.people)}) if "other" not in description.kind else None


def _only(people: frozenset[str] | set[str] | set[str | None]) -> str | None:
    return next(iter(people)) if len(people) == 1 else None


def _in_place(place: str, scene: Perceived) -> str | None:
    """Who holds it in nearly all the frames that show several faces."""
    frames: dict[int, dict[str, Box]] = {}
    for track in scene.tracks:
        for time, box in zip(track.times, track.boxes, strict=True):
            frames.setdefault(round(2 * time), {})[track.person] = box
    holders = Counter(_holder(place, boxes) for boxes in frames.values() if len(boxes) > 1)
    del holders[None]
    best, count = holders.most_common(1)[0] if holders else (None, 0)
    return best if count >= _SHARE_THAT_HOLDS * holders.total() else None


def _holder(place: str, boxes: dict[str, Box]) -> str | None:
    centres = {person: centre(box) for person, box in boxes.items()}
    if re.search("top|upper|bottom|lower", place):
        sign = -1 if re.search("top|upper", place) else 1
        centres = {person: (x, y) for person, (x, y) in centres.items() if sign * (y - 0.5) > _SIDE}
    order = sorted(centres, key=lambda person: centres[person][0])
    if not order:
        return None
    if "left" in place:
        return order[0] if centres[order[0]][0] < 0.5 else None
    if "right" in place:
        return order[-1] if centres[order[-1]][0] > 0.5 else None
    if re.search("middle|cent", place):
        return order[1] if len(order) == 3 else None
    return order[0] if len(order) == 1 else None
