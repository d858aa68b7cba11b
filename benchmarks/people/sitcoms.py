"""Sitcom lines, joined. Who speaks is the corpus's label, and holds for the whole of a line's video.

Only the face that speaks each line is sighted, so the people in view cannot be counted. The corpus does not say
when the words begin and end, so pauses are left out of the diarisation error, and false alarms go unseen.
"""

import csv
import functools
import random
from pathlib import Path

import av
import msgspec

from benchmarks.people.editing import Shot, Size, as_filmed, edit
from benchmarks.people.truth import LABELS, UNSURE, RealPerson, Scene, Sighting, Speech, Truth
from tests.shared_data import FORMATS, MEDIA

_SIZE = Size(854, 480)
_UNNAMED = "PERSON"
_MELD_DIALOGUE = "29"


def meld_dialogue() -> Scene:
    with (FORMATS / "meld" / "dev_sent_emo.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["Dialogue_ID"] == _MELD_DIALOGUE]
    folder = MEDIA / "meld" / "dev_splits_complete"
    shots = [_line(folder / f"dia{_MELD_DIALOGUE}_utt{row['Utterance_ID']}.mp4", row["Speaker"]) for row in rows]
    return edit("meld-dialogue", shots, _SIZE)


def mustard_show(show: str, least_seconds: float = 0) -> Scene:
    return edit(show.lower(), [shot for shot, _ in mustard_lines(show, least_seconds)], _SIZE)


def mustard_lines(show: str, least_seconds: float = 0) -> list[tuple[Shot, str]]:
    """Each line with its text, in a seeded order; and again in another order, until they are long enough."""
    with (MEDIA / "mustard.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["show"] == show]
    lines = [(_line(MEDIA / "mustard" / row["video"], row["speaker"]), row["text"]) for row in rows]
    chance = random.Random(show)
    played = chance.sample(lines, len(lines))
    while sum(shot.sound.seconds for shot, _ in played) < least_seconds:
        played += chance.sample(lines, len(lines))
    return played


def _line(video: Path, speaker: str) -> Shot:
    with av.open(str(video)) as container:
        seconds = container.duration / av.time_base
    truth = Truth(labelled_by="corpus", people={}, speech=[Speech(0, seconds, UNSURE)], countable=False)
    if speaker != _UNNAMED:
        truth.people = {speaker: RealPerson()}
        truth.speech = [Speech(0, seconds, speaker)]
        truth.sightings = [Sighting(time, speaker, x, y) for time, x, y in _labels("speaking-faces")[video.stem]]
        truth.pauses = [(start, end) for start, end in _labels("line-pauses")[video.stem]]
    return as_filmed(Scene(video, truth), 0, seconds)


@functools.cache
def _labels(name: str) -> dict[str, list[list[float]]]:
    return msgspec.json.decode((LABELS / f"{name}.json").read_bytes())["lines"]
