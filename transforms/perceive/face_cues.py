"""Visible cues, from a face's mesh over time."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import ndimage

from gift.schemas.cues import Cue
from gift.schemas.labels import FaceLabel
from gift.schemas.types import Span
from gift.transforms.perceive.face_shape import Shape
from gift.transforms.perceive.face_track import FRAME_SECONDS, FaceTrack, is_readable

_SMALLEST_FACE_PIXELS = 28
_SMOOTHING_FRAMES = 3
_LONGEST_GAP_SECONDS = 0.6
_FRAMES_FOR_A_REST = 18
_LULL_FRAMES = 2  # A smile lasts through a syllable that closes the lips.
# Probabilities of a happy expression.
_HINT_OF_A_SMILE, _HAPPY_ENOUGH, _SURELY_HAPPY = 0.45, 0.5, 0.8
_MESH_WEIGHT, _MOST_FROM_THE_MESH = 3, 0.3  # What `smile_strength` adds to that probability.
# In eye widths, as Shape's lengths are.
_SMILING_WIDTH, _CORNER_WEIGHT = 0.64, 1.2
_CLEAR_SMILE = 0.06  # Of FER-2013's neutral faces, 0.5% reach it.
_LIFTED_CORNERS = 0.003
_OPEN_MOUTH = 0.2
_INNER_BROW_DROP, _OUTER_BROW_DROP = 0.028, 0.015
# Degrees.
_TURNED = 27
_STEADY_PITCH, _STEADY_YAW = 7, 12
# Each label's cue, and the seconds that it must last.
_CUES = {
    FaceLabel.SMILING: (Cue.SMILE, 0.3),
    FaceLabel.MOUTH_OPEN: (Cue.MOUTH, 0.4),
    FaceLabel.TURNED_LEFT: (Cue.HEAD, 0.5),
    FaceLabel.TURNED_RIGHT: (Cue.HEAD, 0.5),
    FaceLabel.BROWS_LOWERED: (Cue.BROWS, 0.4),
}


def visible_cues(track: FaceTrack, happy: np.ndarray) -> Iterator[tuple[Cue, FaceLabel, Span]]:
    """`happy` is the expression model's probability at each of the track's times."""
    seen = [at for at, shape in enumerate(track.shapes) if shape and track.regions[at].size >= _SMALLEST_FACE_PIXELS]
    if not seen:
        return
    measured = np.array([track.shapes[at] for at in seen])
    shapes = [Shape(*row) for row in ndimage.median_filter(measured, (_SMOOTHING_FRAMES, 1), mode="nearest")]
    readable = np.array([is_readable(track.regions[at], shape) for at, shape in zip(seen, shapes, strict=True)])
    yaw = np.array([shape.yaw for shape in shapes])
    flags = {
        FaceLabel.SMILING: _smiles(shapes, happy[seen], readable),
        FaceLabel.MOUTH_OPEN: readable & np.array([shape.mouth_open > _OPEN_MOUTH for shape in shapes]),
        FaceLabel.TURNED_LEFT: yaw < -_TURNED,
        FaceLabel.TURNED_RIGHT: yaw > _TURNED,
    }
    if readable.sum() >= _FRAMES_FOR_A_REST:
        flags[FaceLabel.BROWS_LOWERED] = _lowered_brows(shapes, readable)
    times = [track.times[at] for at in seen]
    for label, is_shown in flags.items():
        cue, shortest = _CUES[label]
        for span in _runs(times, is_shown, shortest):
            yield cue, label, span


def smile_strength(shape: Shape) -> float:
    """Above zero the mouth is wide and turned up, as in 63% of FER-2013's happy faces and 4% of its neutral ones."""
    return (shape.mouth_width - _SMILING_WIDTH) + _CORNER_WEIGHT * shape.corner_lift


def _smiles(shapes: Sequence[Shape], happy: np.ndarray, readable: np.ndarray) -> np.ndarray:
    """The mesh and the expression model time a smile together. It counts if one is sure, and the other agrees."""
    strengths = np.array([smile_strength(shape) for shape in shapes])
    corners = np.array([shape.corner_lift for shape in shapes])
    from_the_mesh = np.clip(_MESH_WEIGHT * strengths, -_MOST_FROM_THE_MESH, _MOST_FROM_THE_MESH)
    hinted = readable & (happy + from_the_mesh > _HINT_OF_A_SMILE)
    hinted |= ndimage.binary_closing(hinted, np.ones(_LULL_FRAMES + 1))
    is_smiling = np.zeros(len(shapes), bool)
    for frames in ndimage.find_objects(ndimage.label(hinted)[0]):
        is_clear = np.any((strengths[frames] > _CLEAR_SMILE) & (happy[frames] > _HAPPY_ENOUGH))
        # The model alone takes teeth that speech bares for a smile. Speech does not keep the lips' corners up.
        is_happy = happy[frames].max() > _SURELY_HAPPY and np.median(corners[frames]) > _LIFTED_CORNERS
        is_smiling[frames] = is_clear or is_happy
    return is_smiling


def _lowered_brows(shapes: Sequence[Shape], readable: np.ndarray) -> np.ndarray:
    """Brows differ between people, so they are judged against this face's own rest."""

    def from_rest(values: Sequence[float]) -> np.ndarray:
        return np.array(values) - np.median(np.array(values)[readable])

    pitch, yaw = from_rest([shape.pitch for shape in shapes]), from_rest([shape.yaw for shape in shapes])
    steady = readable & (np.abs(pitch) < _STEADY_PITCH) & (np.abs(yaw) < _STEADY_YAW)
    lift = from_rest([shape.brow_height for shape in shapes])
    inner_lift = from_rest([shape.inner_brow_height for shape in shapes])
    return steady & (inner_lift < -_INNER_BROW_DROP) & (lift < -_OUTER_BROW_DROP)


def _runs(times: Sequence[float], flags: np.ndarray, shortest: float) -> Iterator[Span]:
    """Stretches of true flags. Faces seen for less than `shortest`, such as in a photo, count whole."""
    shortest = min(shortest, times[-1] - times[0] + FRAME_SECONDS) - 1e-6
    start = None
    for at, time in enumerate(times):
        if start is None and flags[at]:
            start = time
        goes_on = at + 1 < len(times) and flags[at + 1] and times[at + 1] - time <= _LONGEST_GAP_SECONDS
        if start is not None and not goes_on:
            if (run := Span(start, time + FRAME_SECONDS)).seconds >= shortest:
                yield run
            start = None
