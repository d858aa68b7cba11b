"""Follows each face through a shot."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from gift.schemas.types import PREVIEW_RATE
from gift.transforms.networks.face_mesh import FaceModels, Region, region_of
from gift.transforms.perceive.face_shape import Shape, measure
from gift.transforms.perceive.features import FaceView

# Seconds.
FRAME_SECONDS = 1 / PREVIEW_RATE
_DETECT_EVERY, _TILE_EVERY = 0.24, 1.45
_LOST_AFTER = 1.6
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

_SAME_FACE_DISTANCE, _MESH_DRIFT = 0.7, 0.3  # In face widths.
_MOST_SHRINKING, _MOST_GROWTH = 0.55, 1.8

_FEWEST_DETECTIONS, _MANY_DETECTIONS = 2, 4
_BEST_SCORES_COUNTED = 3
_ALWAYS_MESHED, _MOSTLY_MESHED = 0.9, 0.5  # Shares of a track's frames.
_SCORE_IF_ALWAYS_MESHED, _SCORE_IF_MOSTLY_MESHED, _SCORE_IF_SELDOM_MESHED = 0.55, 0.62, 0.75


@dataclass(eq=False)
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
        if landmarks is not None and shape and is_readable(region, shape) and self._is_due_a_reading(time, shape):
            self.views[time] = FaceView.of(picture, landmarks)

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


def track_faces(
    pictures: Iterable[tuple[float, np.ndarray]], shots: Sequence[float], models: FaceModels
) -> tuple[list[FaceTrack], tuple[int, int]]:
    """The tracks that are surely faces, and the picture's (width, height)."""
    trackers: dict[int, _ShotTracker] = {}
    size = (0, 0)
    for time, picture in pictures:
        size = picture.shape[1], picture.shape[0]
        shot = int(np.searchsorted(shots, time, "right"))
        if shot not in trackers:
            trackers[shot] = _ShotTracker(shot, models)
        trackers[shot].update(time, picture)
    detector_runs = sum(tracker.detector_runs for tracker in trackers.values())
    tracks = [track for tracker in trackers.values() for track in tracker.tracks]
    return [track for track in tracks if _is_surely_a_face(track, detector_runs)], size


class _ShotTracker:
    def __init__(self, shot: int, models: FaceModels) -> None:
        self.tracks: list[FaceTrack] = []
        self.detector_runs = 0
        self._shot, self._models = shot, models
        self._detected_at = self._tiled_at = -np.inf

    def update(self, time: float, picture: np.ndarray) -> None:
        unmatched = [track for track in self.tracks if time - track.detected_at < _LOST_AFTER]
        for region, score in self._detect_if_due(time, picture):
            if near := [track for track in unmatched if _is_same_face(track.regions[-1], region)]:
                track = min(near, key=lambda track: track.regions[-1].distance(region))
                unmatched.remove(track)
            else:
                track = FaceTrack(self._shot)
                self.tracks.append(track)
            track.scores.append(score)
            track.detected_at = time
            self._follow(track, time, picture, region)
        for track in unmatched:
            self._follow(track, time, picture, None)

    def _detect_if_due(self, time: float, picture: np.ndarray) -> list[tuple[Region, float]]:
        if time - self._detected_at < _DETECT_EVERY:
            return []
        self._detected_at = time
        self.detector_runs += 1
        if tiled := time - self._tiled_at >= _TILE_EVERY:
            self._tiled_at = time
        return self._models.detect(picture, tiled=tiled)

    def _follow(self, track: FaceTrack, time: float, picture: np.ndarray, detected: Region | None) -> None:
        """The mesh follows a face by itself; a detection starts it off, or stands in where it fails."""
        landmarks = None
        if track.shapes and track.shapes[-1] is not None:
            landmarks = self._models.landmarks(picture, track.regions[-1])
        if detected and (landmarks is None or region_of(landmarks).distance(detected) > _MESH_DRIFT):
            rough = self._models.landmarks(picture, detected)
            landmarks = None if rough is None else self._models.landmarks(picture, region_of(rough))
        if landmarks is not None:
            track.add(time, picture, region_of(landmarks), landmarks)
        elif detected:
            track.add(time, picture, detected, None)


def _has_moved(before: Shape, now: Shape) -> bool:
    return bool((np.abs(np.subtract(now, before)) > _SHAPE_CHANGE).any())


def _is_same_face(before: Region, now: Region) -> bool:
    return before.distance(now) < _SAME_FACE_DISTANCE and _MOST_SHRINKING < now.size / before.size < _MOST_GROWTH


def _is_surely_a_face(track: FaceTrack, detector_runs: int) -> bool:
    """Leaves and bottles draw a weak detection now and then; a face draws strong ones, and the mesh agrees."""
    if len(track.scores) < min(_FEWEST_DETECTIONS, detector_runs):
        return False
    meshed = np.mean([shape is not None for shape in track.shapes])
    # A blurred face in profile draws only weak detections, but the mesh never loses it.
    if meshed > _ALWAYS_MESHED and len(track.scores) >= _MANY_DETECTIONS:
        needed = _SCORE_IF_ALWAYS_MESHED
    elif meshed > _MOSTLY_MESHED:
        needed = _SCORE_IF_MOSTLY_MESHED
    else:
        needed = _SCORE_IF_SELDOM_MESHED
    return bool(np.mean(sorted(track.scores)[-_BEST_SCORES_COUNTED:]) >= needed)
