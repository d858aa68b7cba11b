"""The face tracks of a source, as linking sees them."""

import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from gift.schemas.types import PREVIEW_RATE, Span, Timed, Track
from gift.transforms.elements import Look
from gift.transforms.people.places import Box

_SECONDS_AT_A_CUT = 0.3


@dataclass(frozen=True, eq=False)
class Face:
    look: Look
    clip: int
    shot: int  # Within its clip.

    @property
    def name(self) -> str:
        return self.look.series.track

    @property
    def span(self) -> Span:
        return Span(self.look.series.times[0], self.look.series.times[-1] + 1 / PREVIEW_RATE)

    @property
    def height(self) -> float:
        """Of the frame."""
        return float(np.median([box[3] - box[1] for box in self.look.track.boxes]))

    def box_at(self, time: float) -> Box:
        return box_at(self.look.track, time)


def box_at(track: Track, time: float) -> Box:
    return track.boxes[max(0, bisect.bisect(track.times, time) - 1)]


def faces_of(looks: Sequence[Look], clip: int, cuts: Sequence[float]) -> list[Face]:
    return [Face(look, clip, bisect.bisect(cuts, look.series.times[0] + 1e-3)) for look in looks]


def pairs_within(spans: Sequence[Timed], gap: float) -> Iterator[tuple[int, int]]:
    """Of spans in time order, each two that are less than `gap` apart. A negative gap asks for that much overlap."""
    for one, span in enumerate(spans):
        for other in range(one + 1, len(spans)):
            if spans[other].start - span.end >= max(gap, 0):
                break
            if span.overlap(spans[other]) > -gap:
                yield one, other


def in_view_together(faces: Sequence[Face]) -> list[tuple[int, int]]:
    """Within a shot any overlap counts. A track's last frame may seem to reach into the next shot."""
    pairs = pairs_within([face.span for face in faces], 0.0)
    return [
        (one, other)
        for one, other in pairs
        if (faces[one].clip, faces[one].shot) == (faces[other].clip, faces[other].shot)
        and faces[one].look.series.times[-1] >= faces[other].look.series.times[0]
    ]


def in_reverse_shots(faces: Sequence[Face]) -> list[tuple[int, int]]:
    """Each is alone in its shot, and one follows the other at a cut."""
    in_shot = Counter((face.clip, face.shot) for face in faces if face.span.seconds >= _SECONDS_AT_A_CUT * 2)
    return [
        (one, other)
        for one, other in pairs_within([face.span for face in faces], _SECONDS_AT_A_CUT)
        if (faces[one].clip, faces[one].shot + 1) == (faces[other].clip, faces[other].shot)
        and all(in_shot[face.clip, face.shot] <= 1 for face in (faces[one], faces[other]))
    ]
