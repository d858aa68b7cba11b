"""The face that a question asks about. In a whole frame at a backbone's size, a face is a few pixels."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from PIL import Image

from gift.model.example import frames_during
from gift.runtime.spacing import evenly_spaced
from gift.schemas.types import Box, Span, Track

_MOST_CLOSE_UPS = 2
_NEAREST_BOX_SECONDS = 0.2
_SIDE_IN_FACES = 1.15


class FaceInFrame(NamedTuple):
    frame: int
    person: str
    box: Box


def faces_in_frames(tracks: Sequence[Track], frame_times: Sequence[float]) -> list[FaceInFrame]:
    faces = []
    for frame, frame_time in enumerate(frame_times):
        for track in tracks:
            gaps = [abs(time - frame_time) for time in track.times]
            if gaps and min(gaps) <= _NEAREST_BOX_SECONDS:
                faces.append(FaceInFrame(frame, track.person, track.boxes[gaps.index(min(gaps))]))
    return faces


def person_named(question: str, people_by_reference: Mapping[str, str]) -> str | None:
    """The first to be named. Where one reference begins another, the longer is meant."""
    wording = question.casefold()
    found = [(wording.find(own.casefold()), -len(own), person) for own, person in people_by_reference.items()]
    return min((own for own in found if own[0] >= 0), default=(0, 0, None))[2]


def faces_to_show(
    faces: Sequence[FaceInFrame], frame_times: Sequence[float], person: str | None, moment: Span | None
) -> list[FaceInFrame]:
    """That person's during the moment, or the largest face's if nobody is named. Never another's in their place."""
    frames = frames_during(frame_times, moment) if moment and faces else range(len(frame_times))
    during = [face for face in faces if face.frame in frames]
    if person is None and during:
        person = max(during, key=lambda face: face.box[3] - face.box[1]).person
    return evenly_spaced([face for face in during if face.person == person], _MOST_CLOSE_UPS)


def cropped(frame: Image.Image, box: Box) -> Image.Image:
    """A square around the face, moved to lie within the frame."""
    left, top, right, bottom = (edge * size for edge, size in zip(box, frame.size * 2, strict=True))
    side = max(1, round(min(_SIDE_IN_FACES * max(right - left, bottom - top), *frame.size)))
    x = round(min(max(0, (left + right - side) / 2), frame.width - side))
    y = round(min(max(0, (top + bottom - side) / 2), frame.height - side))
    return frame.crop((x, y, x + side, y + side)).convert("RGB")
