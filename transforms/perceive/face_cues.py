"""Visible cues, from a face's mesh over time."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import ndimage

from gift.schemas.types import Span
from gift.transforms.perceive.face_shape import Shape
from gift.transforms.perceive.tracking import FaceTrack, is_readable

_FRAME = 1 / 12
_CLEAR_SMILE = 0.06  # Of FER-2013's neutral faces, 0.5% reach it.


def smile_strength(shape: Shape) -> float:
    """Above zero the mouth is wide and turned up, as in 63% of FER-2013's happy faces and 4% of its neutral ones."""
    return (shape.mouth_width - 0.64) + 1.2 * shape.corner_lift


def _smiles(strengths: np.ndarray, happy: np.ndarray) -> np.ndarray:
    """The mesh times a smile. It counts whole if at some moment it is clear, and the expression model agrees."""
    episodes = ndimage.label(strengths > 0)[0]
    return np.isin(episodes, episodes[(strengths > _CLEAR_SMILE) & (happy > 0.5)])


def runs(times: Sequence[float], flags: Sequence[bool] | np.ndarray, shortest: float) -> Iterator[Span]:
    """Stretches of true flags. Faces seen for less than `shortest`, such as in a photo, count whole."""
    shortest = min(shortest, times[-1] - times[0] + _FRAME) - 1e-6
    start = None
    for at, flag in enumerate(flags):
        start = times[at] if flag and start is None else start
        ends = at + 1 == len(times) or not flags[at + 1] or times[at + 1] - times[at] > 0.6
        if start is not None and ends:
            if times[at] + _FRAME - start >= shortest:
                yield Span(start, times[at] + _FRAME)
            start = None


def visible_cues(track: FaceTrack, happy: np.ndarray) -> Iterator[tuple[str, str, Span]]:
    """(cue, label, span). `happy` is the expression model's view at each of the track's times."""
    seen = [at for at, shape in enumerate(track.shapes) if shape and track.regions[at].size >= 28]
    if not seen:
        return
    times = [track.times[at] for at in seen]
    smoothed = ndimage.median_filter(np.array([track.shapes[at] for at in seen]), (3, 1), mode="nearest")
    shapes = [Shape(*row) for row in smoothed]
    series = dict(zip(Shape._fields, smoothed.T, strict=True))
    readable = np.array([is_readable(track.regions[at], shape) for at, shape in zip(seen, shapes, strict=True)])
    smiling = _smiles(np.array([smile_strength(shape) for shape in shapes]), happy[seen])
    candidates = [
        ("smile", "smiling", readable & smiling, 0.3),
        ("mouth", "mouth open", readable & (series["mouth_open"] > 0.2), 0.4),
        ("head", "head turned to the left", series["yaw"] < -27, 0.5),
        ("head", "head turned to the right", series["yaw"] > 27, 0.5),
    ]
    if readable.sum() >= 18:  # Brows differ between people, so they are judged against this face's own rest.
        steady = readable & (np.abs(series["pitch"] - np.median(series["pitch"][readable])) < 7)
        steady &= np.abs(series["yaw"] - np.median(series["yaw"][readable])) < 12
        lift = series["brow_height"] - np.median(series["brow_height"][readable])
        inner = series["inner_brow_height"] - np.median(series["inner_brow_height"][readable])
        candidates += [
            ("brows", "brows raised", steady & (lift > 0.028), 0.3),
            ("brows", "brows lowered", steady & (inner < -0.028) & (lift < -0.015), 0.4),
        ]
    for cue, label, flags, shortest in candidates:
        for span in runs(times, flags, shortest):
            yield cue, label, span
