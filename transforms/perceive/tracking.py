"""Follows each face through a shot."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from gift.transforms.networks.face_mesh import FaceModels, Region, region_of
from gift.transforms.perceive.face_shape import Shape, measure
from gift.transforms.perceive.features import FaceView

_DETECT_EVERY, _TILE_EVERY = 0.24, 1.45  # Seconds.
_LOST_AFTER = 1.6
_READABLE_PIXELS = 48  # The size of the faces that the built-in head was fitted on.
_READABLE_YAW = 42
_LOOK_AGAIN, _LOOK_SETTLED, _LOOK_SOONEST = 1.45, 0.45, 0.24
_BLINK = 0.6  # Of how open the eyes have lately been.
_SHAPE_CHANGE = np.array([0.05, 0.04, 0.16, np.inf, 0.03, 0.03, np.inf, np.inf])  # Speech alone stays under these.


@dataclass
class FaceTrack:
    """`shapes` is None where the mesh failed; `views` holds the moments worth reading an expression from."""

    shot: int
    times: list[float] = field(default_factory=list)
    regions: list[Region] = field(default_factory=list)
    shapes: list[Shape | None] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)
    views: dict[float, FaceView] = field(default_factory=dict)
    detected_at: float = 0.0

    def add(self, time: float, picture: np.ndarray, region: Region, landmarks: np.ndarray | None) -> None:
        shape = None if landmarks is None else measure(landmarks)
        self.times.append(time)
        self.regions.append(region)
        self.shapes.append(shape)
        if landmarks is not None and shape and is_readable(region, shape) and self._worth_a_look(time, shape):
            self.views[time] = FaceView.of(picture, landmarks)

    def _worth_a_look(self, time: float, shape: Shape) -> bool:
        """The encoder costs fifty times the mesh, so it looks when the mesh has moved, and now and then anyway.

        A look that follows a move catches the expression as it forms, so another is taken once it has settled.
        """
        if not self.views:
            return True
        if shape.eye_open < _BLINK * np.median([recent.eye_open for recent in self.shapes[-7:] if recent]):
            return False
        (then, last), *earlier = itertools.islice(reversed(self.views.items()), 2)
        was_forming = bool(earlier) and _has_moved(earlier[0][1].shape, last.shape)
        wait = _LOOK_SOONEST if _has_moved(last.shape, shape) else _LOOK_SETTLED if was_forming else _LOOK_AGAIN
        return time - then >= wait


def _has_moved(before: Shape, now: Shape) -> bool:
    return bool((np.abs(np.subtract(now[:-2], before[:-2])) > _SHAPE_CHANGE).any())


def is_readable(region: Region, shape: Shape) -> bool:
    return region.size >= _READABLE_PIXELS and abs(shape.yaw) <= _READABLE_YAW


def track_faces(
    pictures: Iterable[tuple[float, np.ndarray]], shots: Sequence[float], models: FaceModels
) -> tuple[list[FaceTrack], tuple[int, int]]:
    """The tracks that are surely faces, and the picture's (width, height)."""
    tracks: list[FaceTrack] = []
    shot, detected, tiled, size, detections = -1, -np.inf, -np.inf, (0, 0), 0
    for time, picture in pictures:
        size = picture.shape[1], picture.shape[0]
        if (now := int(np.searchsorted(shots, time, "right"))) != shot:
            shot, detected, tiled = now, -np.inf, -np.inf
        live = [track for track in tracks if track.shot == shot and time - track.detected_at < _LOST_AFTER]
        found: dict[int, Region] = {}
        if time - detected >= _DETECT_EVERY:
            tile = time - tiled >= _TILE_EVERY
            detected, tiled, detections = time, time if tile else tiled, detections + 1
            for region, score in models.detect(picture, tiled=tile):
                near = [t for t in live if id(t) not in found and _same_face(t.regions[-1], region)]
                track = min(near, key=lambda t: t.regions[-1].distance(region)) if near else FaceTrack(shot)
                if not near:
                    tracks.append(track)
                track.scores.append(score)
                track.detected_at, found[id(track)] = time, region
                if not near:
                    _follow(track, time, picture, region, models)
        for track in live:
            _follow(track, time, picture, found.get(id(track)), models)
    return [track for track in tracks if _is_surely_a_face(track, detections)], size


def _same_face(before: Region, now: Region) -> bool:
    return before.distance(now) < 0.7 and 0.55 < now.size / before.size < 1.8


def _follow(track: FaceTrack, time: float, picture: np.ndarray, detected: Region | None, models: FaceModels) -> None:
    """The mesh follows a face by itself; a detection starts it off, or stands in where it fails."""
    meshed = bool(track.shapes) and track.shapes[-1] is not None
    landmarks = models.landmarks(picture, track.regions[-1]) if meshed else None
    if detected and (landmarks is None or region_of(landmarks).distance(detected) > 0.3):
        landmarks = models.landmarks(picture, detected)
        landmarks = None if landmarks is None else models.landmarks(picture, region_of(landmarks))
    if landmarks is not None:
        track.add(time, picture, region_of(landmarks), landmarks)
    elif detected:
        track.add(time, picture, detected, None)


def _is_surely_a_face(track: FaceTrack, detections: int) -> bool:
    """Leaves and bottles draw a weak detection now and then; a face draws strong ones, and the mesh agrees."""
    meshed = np.mean([shape is not None for shape in track.shapes])
    strongest = np.mean(sorted(track.scores)[-3:])
    seen_again = len(track.scores) >= min(2, detections)
    # A blurred face in profile draws only weak detections, but the mesh never loses it.
    needed = 0.55 if meshed > 0.9 and len(track.scores) >= 4 else 0.62 if meshed > 0.5 else 0.75
    return bool(seen_again and strongest >= needed)
