"""Which faces are only part of a crowd or of the background."""

from collections.abc import Iterator, Sequence

from gift.schemas.types import Span, Timed, Track
from gift.transforms.elements import Timeline
from gift.transforms.people.faces import Face
from gift.transforms.people.places import gallery_rows

CROWD = "crowd"
CROWD_OR_NOT = {
    CROWD: ["an audience", "a large crowd of people", "spectators in rows of seats"],
    "group": ["a few people talking", "a small group of people", "a video call"],
    "pair": ["two people talking", "a person speaking"],
}
SURE_OF_CROWD = 0.8
_FACES_WORTH_A_LOOK = 2
_FACES_IN_ANY_CROWD = 9
_TINY_FACES_IN_A_CROWD, _TINY_HEIGHT = 4, 0.075
_SHARE_OF_THE_SETTING = 0.6  # Of a clip. A small group that is watched for so long is what the clip is about.
_SHARE_OF_A_BYSTANDER = 0.25
_OF_THE_FOREGROUND = 0.35  # A face this much smaller than another is far behind it.
_STANDS_OUT_OF_A_CROWD = 2.0  # Times the middling face.


def busy_shots(tracks: Sequence[Track], clip: Timed, timeline: Timeline) -> Iterator[tuple[Span, float]]:
    """Each shot with several faces, and the time of a stored frame in it."""
    for shot in timeline.shots_of(clip):
        times = [time for time in timeline.frame_times if shot.start <= time < shot.end]
        if times and sum(shot.start <= track.times[0] < shot.end for track in tracks) >= _FACES_WORTH_A_LOOK:
            yield shot, times[len(times) // 2]


def crowd_shots(faces: Sequence[Face], shots: Sequence[Span], seen_as_crowds: Sequence[Span]) -> list[Span]:
    """Of one clip. A call's gallery is no crowd, however many are in it."""
    crowds = []
    for number, shot in enumerate(shots):
        own = [face for face in faces if face.shot == number]
        entrances = [face.span.start for face in own]
        frames = [{face: face.box_at(time) for face in own if face.span.holds(time)} for time in entrances]
        fullest = max(frames, key=len, default={})
        is_brief = shot.seconds < _SHARE_OF_THE_SETTING * sum(other.seconds for other in shots)
        is_far_off = is_brief and sum(face.height < _TINY_HEIGHT for face in fullest) >= _TINY_FACES_IN_A_CROWD
        if (shot in seen_as_crowds or is_far_off or len(fullest) >= _FACES_IN_ANY_CROWD) and not gallery_rows(fullest):
            crowds.append(shot)
    return crowds


def is_in_background(face: Face, clip_faces: Sequence[Face], crowds: Sequence[Span]) -> bool:
    heights = sorted(other.height for other in clip_faces if other.shot == face.shot)
    if any(crowd.start <= face.span.start < crowd.end for crowd in crowds):
        return face.height < _STANDS_OUT_OF_A_CROWD * heights[len(heights) // 2]
    beside = [other.height for other in clip_faces if other.span.overlap(face.span) > face.span.seconds / 2]
    return face.height < _OF_THE_FOREGROUND * max(beside)


def is_a_bystander(own: Sequence[Face], faces: Sequence[Face], source_seconds: float) -> bool:
    """Only ever tiny, and seldom seen, in a source that shows others close up."""
    largest = max(face.height for face in own)
    is_seldom = sum(face.span.seconds for face in own) < _SHARE_OF_A_BYSTANDER * source_seconds
    return largest < _TINY_HEIGHT and is_seldom and any(largest < _OF_THE_FOREGROUND * face.height for face in faces)
