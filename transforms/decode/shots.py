"""Where shots change: at a cut, or in the middle of a dissolve or a fade."""

import bisect
from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from scipy.ndimage import find_objects, label

from gift.transforms.decode.picture_change import BLANK, colour_change, detail, distance, mismatch
from gift.transforms.decode.thumbnails import Thumbnails

_SAME_PICTURE, _OTHER_PICTURE = 0.35, 0.5  # Mismatch.
_FAR_LESS = 0.6  # One mismatch, as a share of another.
_FLASH_SECONDS = 0.3

_LEAST_CHANGE = 0.5  # Of a pixel, out of 255.
_NEIGHBOUR_SECONDS = 0.4
_ADJACENT = 2  # Frames on each side.
# A cut changes the picture this many times more than its neighbours do, and has this mismatch.
_CUTS = ((5.0, 0.35), (2.0, 0.45), (1.3, 0.65))
_FAR_APART = 0.3  # Seconds between frames, in which things move too far for optical flow.
_FROZEN = 0.002  # Of a change. With less around it, frames are repeated to fill a higher rate.
_OTHER_COLOURS = 0.2  # A share of the picture.

_DISSOLVE_REACHES = (0.13, 0.2, 0.35, 0.6, 1.0)  # Seconds on each side of the middle.
_OFF_BLEND = 0.33  # Of the distance between the sides. Next to a cut it is 0.5, and in motion more.
_LONGEST_STEP = 0.35  # Of that distance, from one frame of a slow dissolve to the next.
_BLEND_GAP = 0.5  # Seconds. Mixed frames further apart belong to two dissolves.
_SAME_BOUNDARY = 0.25  # Seconds.

_FADED = 0.3  # Of the detail on both sides,
_FADE_REACH = 1.5  # within this many seconds.
_RAMP = 1.05  # A frame of a fade has this much more detail than the one nearer its middle.


def shot_changes(frames: Thumbnails) -> list[float]:
    """When each shot after the first begins."""
    times = frames.times
    changes, details, blend_reaches = np.zeros((3, len(times)))
    for index in range(len(times)):  # One pass, while the thumbnails are at hand.
        changes[index] = distance(frames[max(index - 1, 0)], frames[index])
        details[index] = detail(frames[index])
        blend_reaches[index] = _blend_reach(frames, index)
    cuts = {index for index in np.flatnonzero(changes > _LEAST_CHANGE).tolist() if _is_cut(frames, changes, index)}
    dissolves = set(_dissolves(frames, blend_reaches))
    fades, fading = set(), np.zeros(len(times), bool)
    for faint, fade in _fades(times, details, cuts):
        fading[fade] = True
        opens_or_closes = faint.start == 0 or faint.stop == len(times)
        if not opens_or_closes and not _is_flash(frames, faint, fade):
            fades.add((faint.start + faint.stop) // 2)
    found = fades | {index for index in cuts | dissolves if not fading[index]}
    return _distinct([times[index] for index in sorted(found)])


def _is_cut(frames: Thumbnails, changes: np.ndarray, index: int) -> bool:
    change, near = changes[index], _within(frames.times, index, _NEIGHBOUR_SECONDS)
    # The greatest neighbour is left out, as it may be another cut or a flash.
    usual = sorted([0, 0, *changes[near.start : index], *changes[index + 1 : near.stop]])[-2]
    adjacent = [other for other in range(index - _ADJACENT, index + _ADJACENT + 1) if 0 < other < len(changes)]
    adjacent.remove(index)
    if change <= min(usual, changes[adjacent].max(initial=0)):
        return False
    before, after = frames[index - 1], frames[index]
    unexplained = mismatch(before, after)
    if frames.times[index] - frames.times[index - 1] > _FAR_APART or usual < _FROZEN * change:
        is_cut = unexplained > _OTHER_PICTURE and _has_other_colours(before, after)
    elif any(change > times_more * usual and unexplained > least for times_more, least in _CUTS):
        is_cut = True
    else:  # In fast motion, pixels change as much as at a cut.
        beside = (mismatch(frames[other - 1], frames[other]) for other in adjacent)
        is_cut = unexplained > _OTHER_PICTURE and all(other < _FAR_LESS * unexplained for other in beside)
    return is_cut and not _comes_back(frames, index, unexplained)


def _has_other_colours(before: np.ndarray, after: np.ndarray) -> bool:
    return detail(after) < BLANK or colour_change(before, after) > _OTHER_COLOURS


def _comes_back(frames: Thumbnails, index: int, unexplained: float) -> bool:
    """Whether the picture is the same just before and just after, as around a flash."""
    near = _within(frames.times, index, _FLASH_SECONDS)
    pairs = [(index - 1, later) for later in range(index + 1, near.stop)]
    pairs += [(earlier, index) for earlier in range(near.start, index - 1)]
    same = min(_SAME_PICTURE, _FAR_LESS * unexplained)
    return any(mismatch(frames[first], frames[second]) < same for first, second in pairs)


def _blend_reach(frames: Thumbnails, index: int) -> float:
    """How many seconds away, on each side, lie two unlike pictures of which this frame is an even mix; else 0."""
    picture = frames[index]
    for reach in _DISSOLVE_REACHES:
        near = _within(frames.times, index, reach)
        if not near.start < index < near.stop - 1:
            continue
        before, after = frames[near.start], frames[near.stop - 1]
        apart, blend = distance(before, after), cv2.addWeighted(before, 0.5, after, 0.5, 0)
        if distance(picture, blend) >= _OFF_BLEND * apart or apart < detail(picture):
            continue
        step = max(distance(picture, frames[index - 1]), distance(picture, frames[index + 1]))
        if reach > _FLASH_SECONDS and step > _LONGEST_STEP * apart:
            continue
        unexplained = mismatch(before, after)
        if unexplained > _OTHER_PICTURE and mismatch(picture, blend) < _FAR_LESS * unexplained:
            return reach
    return 0.0


def _dissolves(frames: Thumbnails, blend_reaches: np.ndarray) -> Iterator[int]:
    """Of each, the first frame that is more like what follows."""
    blends = np.flatnonzero(blend_reaches)
    gaps = np.diff([frames.times[index] for index in blends.tolist()])
    for group in np.split(blends, np.flatnonzero(gaps > _BLEND_GAP) + 1) if len(blends) else ():
        centre = int(group[len(group) // 2])
        near = _within(frames.times, centre, blend_reaches[centre])
        before, after = frames[near.start], frames[near.stop - 1]
        inside = range(near.start + 1, near.stop)
        yield next(index for index in inside if distance(frames[index], after) <= distance(frames[index], before))


def _fades(times: Sequence[float], details: np.ndarray, cuts: set[int]) -> Iterator[tuple[slice, slice]]:
    """Each one's faintest frames, and all its frames. A plain or a dark shot between two cuts is no fade."""
    for faint in _runs(_is_faint(times, details)):
        has_hard_edges = all(edge in cuts or edge in (0, len(times)) for edge in (faint.start, faint.stop))
        if has_hard_edges and times[faint.stop - 1] - times[faint.start] > _FLASH_SECONDS:
            continue
        fade, least = _with_ramps(faint, details), details[faint].min()
        sides = details[[fade.start, fade.stop - 1]]
        if least < BLANK or least < _FADED * sides.min():
            yield faint, fade


def _is_faint(times: Sequence[float], details: np.ndarray) -> np.ndarray:
    faint = details < BLANK
    for index in range(len(times)):
        near = _within(times, index, _FADE_REACH)
        sides = details[near.start : index + 1].max(), details[index : near.stop].max()
        faint[index] |= details[index] < _FADED * min(sides)
    return faint


def _with_ramps(faint: slice, details: np.ndarray) -> slice:
    start, stop = faint.start, faint.stop
    while start > 0 and details[start - 1] > _RAMP * details[start]:
        start -= 1
    while stop < len(details) and details[stop] > _RAMP * details[stop - 1]:
        stop += 1
    return slice(start, stop)


def _is_flash(frames: Thumbnails, faint: slice, fade: slice) -> bool:
    """Whether the same picture goes on."""
    pairs = [(fade.start, fade.stop - 1)]
    if frames.times[faint.stop] - frames.times[faint.start] <= _FLASH_SECONDS:
        pairs.append((faint.start - 1, faint.stop))
    return any(mismatch(frames[first], frames[second]) < _SAME_PICTURE for first, second in pairs)


def _distinct(times: Sequence[float]) -> list[float]:
    """A quick dissolve may also pass for a cut."""
    return [time for at, time in enumerate(times) if not at or time - times[at - 1] > _SAME_BOUNDARY]


def _within(times: Sequence[float], index: int, seconds: float) -> slice:
    return slice(bisect.bisect_left(times, times[index] - seconds), bisect.bisect_right(times, times[index] + seconds))


def _runs(flags: np.ndarray) -> Iterator[slice]:
    return (run for (run,) in find_objects(label(flags)[0])) if len(flags) else iter(())
