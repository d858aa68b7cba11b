"""What one face does through one shot, as labelled on frame strips."""

from pathlib import Path
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct

from tests.shared_data import MEDIA

LABELS = Path(__file__).parent / "labels"
Act = Literal[
    "nod",
    "head shake",
    "smile",
    "laugh",
    "brow raise",
    "turn toward",
    "turn away",
    "lean",
    "point",
    "shrug",
    "hand to face",
]
NOBODY, UNSURE = "nobody", "?"


class Event(NamedTuple):
    """A doubtful one need not be found, and a claim on it is neither right nor wrong."""

    act: Act
    start: float
    end: float
    is_sure: bool


class Look(NamedTuple):
    """`at` is a person, NOBODY (the camera, an audience, a thing, the floor) or UNSURE."""

    start: float
    end: float
    at: str

    @property
    def is_at_a_person(self) -> bool:
        return self.at not in (NOBODY, UNSURE)


class Strip(Struct, kw_only=True):
    """Every act between `start` and `end` is labelled. `face` is its centre midway, as shares of the frame."""

    person: str
    start: float
    end: float
    face: tuple[float, float]
    events: list[Event]
    looks: list[Look]


class Truth(Struct, kw_only=True):
    labelled_by: str
    strips: list[Strip]
    doubts: str = ""


def labelled(side: str) -> dict[Path, Truth]:
    """`side` is "tuning" or "held-out". Below it, labels lie in a folder named like the video's."""
    return {
        MEDIA / path.parent.name / f"{path.stem}.mp4": msgspec.json.decode(path.read_bytes(), type=Truth)
        for path in sorted((LABELS / side).glob("*/*.json"))
    }
