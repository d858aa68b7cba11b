"""Real files whose truth is known, and what a perceiver claims of them."""

import csv

from benchmarks import footage
from gift.transforms.elements import Perceived
from tests.shared_data import MEDIA

SOUNDS = {"crowd.mp3": "applause", "laughter.mp3": "laughter", "music-jazz.ogg": "music", "music-trumpet.ogg": "music"}
SOUNDS |= {"rain.mp3": "running water", "silence.wav": None}


def _videos():
    with open(MEDIA / "videos.csv") as file:
        return list(csv.DictReader(file))


def acted_videos():
    """MEAD's, each with its emotion."""
    return {footage.video(video["video"]): video["emotion"] for video in _videos() if video["emotion"]}


def faceless_videos():
    return [footage.video(video["video"]) for video in _videos() if video["has_face"] == "no"]


def read_passages():
    return sorted((MEDIA / "speech").iterdir())


def sound_files():
    return {MEDIA / "sounds" / name: event for name, event in SOUNDS.items()}


def claims(path, perceiver, *earlier):
    evidence = footage.whole_clip(path, *earlier, perceiver).result(perceiver.name, Perceived).evidence
    return [item for item in evidence if item.cue in ("emotion", "event", "presence", "turn")]


def tally(name, truths, perceiver, *earlier):
    """`truths` gives each file's label, or None where any claim is false."""
    found = {path: claims(path, perceiver, *earlier) for path in truths}
    made = [
        (item.label, truth)
        for path, truth in truths.items()
        for item in found[path]
        if truth is None or item.cue in ("emotion", "event")
    ]
    covered = sum(any(item.label == truth for item in found[path]) for path, truth in truths.items())
    return {
        "real media": name,
        "files": len(truths),
        "claims": len(made),
        "right": sum(a == b for a, b in made),
        "files with a right claim": covered,
    }
