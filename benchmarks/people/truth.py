"""What is really in a scene."""

from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

LABELS = Path(__file__).parent / "labels"
UNSURE = "?"  # Speech that is not scored.


class Sighting(NamedTuple):
    """The centre of a face, in fractions of the frame."""

    time: float
    person: str
    x: float
    y: float


class Speech(NamedTuple):
    start: float
    end: float
    person: str


class RealPerson(Struct):
    seconds_in_view: float = 0.0
    look: str = ""


class Truth(Struct, kw_only=True):
    labelled_by: str
    people: dict[str, RealPerson]
    crowd: list[tuple[float, float]] = []
    cuts: list[float] = []
    sightings: list[Sighting] = []
    speech: list[Speech] = []
    speech_is_timed: bool = True  # False where `speech` spans pauses and laughter, so diarisation is not scored.
    pauses: list[tuple[float, float]] = []  # Likely silence inside `speech`, which diarisation is not scored on.
    doubts: str = ""
    countable: bool = True  # False where there is no picture, or only the speakers are labelled.

    def never_seen(self) -> set[str]:
        sighted = {sighting.person for sighting in self.sightings}
        return {name for name, person in self.people.items() if not person.seconds_in_view and name not in sighted}


class Scene(NamedTuple):
    path: Path
    truth: Truth


def labelled(video: Path, root: Path = LABELS) -> Scene:
    """Labels lie in a folder named like the video's."""
    labels = root / video.parent.name / f"{video.stem}.json"
    return Scene(video, msgspec.json.decode(labels.read_bytes(), type=Truth))
