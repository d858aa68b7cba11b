"""One face through one shot, and the moments of it that are worth keeping."""

import itertools
from dataclasses import dataclass, field

import numpy as np

from gift.schemas.types import PREVIEW_RATE
from gift.transforms.elements import Portrait
from gift.transforms.networks.face_mesh import Region
from gift.transforms.perceive.face_motion import Motion
from gift.transforms.perceive.face_shape import Shape, measure
from gift.transforms.perceive.features import FaceView
from gift.transforms.perceive.portraits import take_portrait

# Seconds.
FRAME_SECONDS = 1 / PREVIEW_RATE
_READ_AFTER_MOVE, _READ_ONCE_SETTLED, _READ_ANYWAY = 0.24, 0.45, 1.45

_READABLE_PIXELS = 48  # The size of the faces that the built-in head was fitted on.
_READABLE_YAW = 42
_BLINK = 0.6  # Of how open the eyes have lately been.
_RECENT_FRAMES = 7
# Speech alone stays under these.
_SHAPE_CHANGE = Shape(
    mouth_width=0.05,
    corner_lift=0.04,
    mouth_open=0.16,
    upper_lip_lift=np.inf,
    brow_height=0.03,
    inner_brow_height=0.03,
    brow_gap=np.inf,
    eye_open=np.inf,
    yaw=np.inf,
    pitch=np.inf,
)

_PORTRAIT_EVERY = 0.3  # Seconds, at first.
_MOST_PORTRAITS = 6
_FRAMES_CARRIED = 3


@dataclass(eq=False)
class FaceTrack:
    """`shapes` is None where the mesh failed; `views` holds the moments worth reading an expression from."""

    shot: int
    times: list[float] = field(default_factory=list)
    regions: list[Region] = field(default_factory=list)
    shapes: list[Shape | None] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)
    views: dict[float, FaceView] = field(default_factory=dict)
    motions: list[Motion | None] = field(default_factory=list)  # Since the frame before; None on a repeated one.
    portraits: list[Portrait] = field(default_factory=list)
    detected_at: float = 0.0
    _portrait_every: float = _PORTRAIT_EVERY

    def add(
        self, time: float, picture: np.ndarray, region: Region, landmarks: np.ndarray | None, motion: Motion | None
    ) -> None:
        shape = None if landmarks is None else measure(landmarks)
        self.times.append(time)
        self.regions.append(region)
        self.shapes.append(shape)
        self.motions.append(motion)
        if time == self.detected_at:
            self._take_portrait_if_due(time, picture)
        if landmarks is not None and shape and is_readable(region, shape) and self._is_due_a_reading(time, shape):
            self.views[time] = FaceView.of(picture, landmarks)

    def hold(self, time: float) -> None:
        """The last frame is still on screen."""
        self.detected_at += time - self.times[-1]
        self.times.append(time)
        self.regions.append(self.regions[-1])
        self.shapes.append(self.shapes[-1])
        self.motions.append(None)

    def drop_unconfirmed_end(self) -> None:
        """Motion alone carries a track over a gap, but it cannot say that the face is still there."""
        while self.times[-1] > self.detected_at + FRAME_SECONDS * _FRAMES_CARRIED and self.shapes[-1] is None:
            for series in (self.times, self.regions, self.shapes, self.motions):
                series.pop()

    def _take_portrait_if_due(self, time: float, picture: np.ndarray) -> None:
        """However long the track grows, it has a few, evenly spread."""
        if self.portraits and time - self.portraits[-1].time < self._portrait_every:
            return
        shape = self.shapes[-1]
        self.portraits.append(take_portrait(time, picture, self.regions[-1], round(shape.yaw) if shape else None))
        if len(self.portraits) > _MOST_PORTRAITS:
            self.portraits = self.portraits[::2]
            self._portrait_every = (self.portraits[-1].time - self.portraits[0].time) / (len(self.portraits) - 1)

    def _is_due_a_reading(self, time: float, shape: Shape) -> bool:
        """The encoder costs fifty times the mesh, so it runs when the mesh has moved, and now and then anyway.

        A reading that follows a move catches the expression as it forms, so another is taken once it has settled.
        """
        if not self.views:
            return True
        usually_open = np.median([recent.eye_open for recent in self.shapes[-_RECENT_FRAMES:] if recent])
        if shape.eye_open < _BLINK * usually_open:
            return False
        last_time, *earlier = itertools.islice(reversed(self.views), 2)
        last_shape = self.views[last_time].shape
        if _has_moved(last_shape, shape):
            wait = _READ_AFTER_MOVE
        elif earlier and _has_moved(self.views[earlier[0]].shape, last_shape):
            wait = _READ_ONCE_SETTLED
        else:
            wait = _READ_ANYWAY
        return time - last_time >= wait


def is_readable(region: Region, shape: Shape) -> bool:
    return region.size >= _READABLE_PIXELS and abs(shape.yaw) <= _READABLE_YAW


def _has_moved(before: Shape, now: Shape) -> bool:
    return bool((np.abs(np.subtract(now, before)) > _SHAPE_CHANGE).any())
