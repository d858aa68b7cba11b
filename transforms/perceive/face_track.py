"""One face through one shot, and the moments of it that are worth keeping."""

from dataclasses import dataclass, field

import numpy as np

from gift.schemas.types import PREVIEW_RATE
from gift.transforms.elements import Portrait
from gift.transforms.networks.face_mesh import Region
from gift.transforms.perceive.expression_model import Readings
from gift.transforms.perceive.face_motion import Motion
from gift.transforms.perceive.face_shape import Shape, measure
from gift.transforms.perceive.portraits import take_portrait

# Seconds.
FRAME_SECONDS = 1 / PREVIEW_RATE
_READ_EVERY = 0.24

_READABLE_PIXELS = 32
_READABLE_YAW = 42

_PORTRAIT_EVERY = 0.3  # Seconds, at first.
_MOST_PORTRAITS = 6
_FRAMES_CARRIED = 3


@dataclass(eq=False)
class FaceTrack:
    """`shapes` is None where the mesh failed."""

    shot: int
    readings: Readings
    times: list[float] = field(default_factory=list)
    regions: list[Region] = field(default_factory=list)
    shapes: list[Shape | None] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)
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
        if landmarks is not None and shape and is_readable(region, shape) and self._is_due_a_reading(time):
            self.readings.add(time, picture, landmarks)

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

    def _is_due_a_reading(self, time: float) -> bool:
        return not self.readings.times or time - self.readings.times[-1] >= _READ_EVERY


def is_readable(region: Region, shape: Shape) -> bool:
    return region.size >= _READABLE_PIXELS and abs(shape.yaw) <= _READABLE_YAW
