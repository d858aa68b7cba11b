"""Tells people apart by their place in the frame, never by their looks."""

from collections.abc import Sequence

import numpy as np

from gift.transforms.perceive.tracking import FaceTrack

ALONE = "the person on screen"
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]


def name_places(tracks: Sequence[FaceTrack], width: int) -> list[str | None]:
    """A phrase for each track; None where faces cross over or crowd so that no phrase would be safe."""
    return [_place(track, [other for other in tracks if other is not track], width) for track in tracks]


def _place(track: FaceTrack, others: Sequence[FaceTrack], width: int) -> str | None:
    xs = np.array([region.x for region in track.regions])
    sides = []
    for other in (other for other in others if other.shot == track.shot):
        shared = (np.array(track.times) >= other.times[0]) & (np.array(track.times) <= other.times[-1])
        if shared.any():
            offsets = xs - np.interp(track.times, other.times, [region.x for region in other.regions])
            sides.append((float(np.mean(offsets[shared] > 0)), other))
    if not sides:
        # A lone face far to one side often shares the frame with the back of a head.
        centre = np.median(xs) / width
        return "the person on the left" if centre < 0.36 else "the person on the right" if centre > 0.64 else ALONE
    if any(0.1 < share < 0.9 for share, _ in sides):
        return None
    left, right = (_most_at_once([other for share, other in sides if (share > 0.5) == side]) for side in (True, False))
    if not left or not right:
        return f"the person on the {'far ' if left + right > 2 else ''}{'right' if left else 'left'}"
    if left == right == 1:
        return "the person in the middle"
    return f"the {_ORDINALS[left]} person from the left" if left < len(_ORDINALS) else None


def _most_at_once(tracks: Sequence[FaceTrack]) -> int:
    return max((sum(t.times[0] <= other.times[0] <= t.times[-1] for t in tracks) for other in tracks), default=0)
