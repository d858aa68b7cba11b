"""Tells people apart by their place in the frame, never by their looks."""

from collections.abc import Sequence

import numpy as np

from gift.transforms.perceive.tracking import FaceTrack

_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
_LEFT_OF, _RIGHT_OF = 0.36, 0.64  # Of the picture's width.
# Of the time that two faces share, how much one spends to the right of the other.
_STAYS_LEFT, _STAYS_RIGHT = 0.1, 0.9


def name_places(tracks: Sequence[FaceTrack], width: int) -> list[str | None]:
    """A phrase for each track; None where faces cross over or crowd so that no phrase would be safe."""
    return [_place(track, tracks, width) for track in tracks]


def _place(track: FaceTrack, tracks: Sequence[FaceTrack], width: int) -> str | None:
    to_its_left, to_its_right = [], []
    for other in tracks:
        if other is track or other.shot != track.shot or (share := _share_to_the_right(track, other)) is None:
            continue
        if share >= _STAYS_RIGHT:
            to_its_left.append(other)
        elif share <= _STAYS_LEFT:
            to_its_right.append(other)
        else:
            return None
    if not to_its_left and not to_its_right:
        return _place_alone(track, width)
    return _place_in_row(_most_at_once(to_its_left), _most_at_once(to_its_right))


def _place_alone(track: FaceTrack, width: int) -> str:
    """A lone face far to one side often shares the frame with the back of a head."""
    centre = np.median([region.x for region in track.regions]) / width
    if centre < _LEFT_OF:
        return "the person on the left"
    return "the person on the right" if centre > _RIGHT_OF else "the person on screen"


def _place_in_row(to_the_left: int, to_the_right: int) -> str | None:
    if not to_the_left or not to_the_right:
        side = "right" if to_the_left else "left"
        return f"the person on the far {side}" if to_the_left + to_the_right > 2 else f"the person on the {side}"
    if to_the_left == to_the_right == 1:
        return "the person in the middle"
    return f"the {_ORDINALS[to_the_left]} person from the left" if to_the_left < len(_ORDINALS) else None


def _share_to_the_right(track: FaceTrack, other: FaceTrack) -> float | None:
    """None where the two are never in view together."""
    times = np.array(track.times)
    shared = (times >= other.times[0]) & (times <= other.times[-1])
    if not shared.any():
        return None
    own_x = np.array([region.x for region in track.regions])
    other_x = np.interp(times, other.times, [region.x for region in other.regions])
    return float(np.mean(own_x[shared] > other_x[shared]))


def _most_at_once(tracks: Sequence[FaceTrack]) -> int:
    entrances = [track.times[0] for track in tracks]
    return max((sum(track.times[0] <= time <= track.times[-1] for track in tracks) for time in entrances), default=0)
