"""Follows each face through a shot: a detector finds it, and the mesh or its own motion carries it between."""

from collections.abc import Iterable, Sequence

import numpy as np

from gift.transforms.networks.face_mesh import FaceModels, Region, region_of
from gift.transforms.perceive.expression_model import ExpressionModel, Readings
from gift.transforms.perceive.face_motion import face_motion, moved
from gift.transforms.perceive.face_track import FaceTrack

# Seconds.
_DETECT_EVERY = 0.24
_WHEN_SETTLED = 2  # Times as seldom, once the mesh holds every face of a shot,
_SETTLES_AFTER = 1.3  # and the shot is this old.
_LOST_AFTER = 1.6
_SECONDS_BY_TILE_SHARE = {0.4: 1.2, 0.2: 4.8}
_SMALLEST_TILE_PIXELS = 150  # A smaller one shows the detector nothing more.

_SAME_FACE_DISTANCE, _MESH_DRIFT, _ONE_PLACE = 0.7, 0.3, 0.35  # In face widths.
_REACH_WITHOUT_MESH = 1.3
_MOST_SHRINKING, _MOST_GROWTH = 0.55, 1.8
_SMALLEST_FACE_PIXELS = 12
_MOST_FACES = 30  # At once.

_SCORE_TO_BEGIN, _SCORE_TO_GO_ON = 0.5, 0.4
_FEWEST_DETECTIONS, _MANY_DETECTIONS = 2, 4
_BEST_SCORES_COUNTED = 3
_ALWAYS_MESHED, _MOSTLY_MESHED = 0.9, 0.5  # Shares of a track's frames.
_SCORE_IF_ALWAYS_MESHED, _SCORE_IF_MOSTLY_MESHED, _SCORE_IF_SELDOM_MESHED = 0.55, 0.62, 0.72


def track_faces(
    pictures: Iterable[tuple[float, np.ndarray]],
    shots: Sequence[float],
    models: FaceModels,
    expressions: ExpressionModel,
) -> tuple[list[FaceTrack], tuple[int, int]]:
    """The tracks that are surely faces, and the picture's (width, height)."""
    trackers: list[_ShotTracker] = []
    size, previous = (0, 0), None
    for time, picture in pictures:
        size = picture.shape[1], picture.shape[0]
        shot = int(np.searchsorted(shots, time + 1e-3, "right"))
        if not trackers or trackers[-1].shot != shot:
            trackers.append(_ShotTracker(shot, models, expressions))
            previous = None
        trackers[-1].update(time, picture, previous)
        previous = picture
    detector_runs = sum(tracker.detector_runs for tracker in trackers)
    tracks = [track for tracker in trackers for track in tracker.tracks]
    for track in tracks:
        track.drop_unconfirmed_end()
    return [track for track in tracks if _is_surely_a_face(track, detector_runs)], size


class _ShotTracker:
    def __init__(self, shot: int, models: FaceModels, expressions: ExpressionModel) -> None:
        self.shot = shot
        self.tracks: list[FaceTrack] = []
        self.detector_runs = 0
        self._models, self._expressions = models, expressions
        self._live: list[FaceTrack] = []
        self._began_at = np.inf
        self._detected_at = -np.inf
        self._tiled_at = dict.fromkeys(_SECONDS_BY_TILE_SHARE, -np.inf)

    def update(self, time: float, picture: np.ndarray, previous: np.ndarray | None) -> None:
        if picture is previous:
            for track in self._live:
                track.hold(time)
            return
        self._began_at = min(self._began_at, time)
        patience = _WHEN_SETTLED if self._is_settled(time) else 1
        is_due = time - self._detected_at >= _DETECT_EVERY * patience
        found = self._detect(time, picture, patience) if is_due else []
        followed: list[FaceTrack] = []
        for track in self._live:
            if time - track.detected_at < _LOST_AFTER and previous is not None:
                self._follow(track, time, picture, previous, found if is_due else None)
                if not _is_taken(track.regions[-1], followed, _ONE_PLACE):  # Else it has drifted onto another's face.
                    followed.append(track)
        self._live = followed
        for region, _ in found:
            if len(self._live) < _MOST_FACES and not _is_taken(region, self._live, _SAME_FACE_DISTANCE):
                self._begin(time, picture, region)

    def _is_settled(self, time: float) -> bool:
        are_held = all(track.shapes[-1] and len(track.scores) >= _MANY_DETECTIONS for track in self._live)
        return bool(self._live) and are_held and time - self._began_at >= _SETTLES_AFTER

    def _detect(self, time: float, picture: np.ndarray, patience: int) -> list[tuple[Region, float]]:
        self._detected_at = time
        self.detector_runs += 1
        useful = [share for share in self._tiled_at if share * max(picture.shape) >= _SMALLEST_TILE_PIXELS]
        due = [share for share in useful if time - self._tiled_at[share] >= _SECONDS_BY_TILE_SHARE[share] * patience]
        self._tiled_at |= dict.fromkeys(due, time)
        return [found for found in self._models.detect(picture, due) if found[0].size >= _SMALLEST_FACE_PIXELS]

    def _begin(self, time: float, picture: np.ndarray, glimpsed: Region) -> None:
        region, score = self._models.detect_near(picture, glimpsed) or (glimpsed, 0.0)
        if score < _SCORE_TO_BEGIN or _is_taken(region, self._live, _SAME_FACE_DISTANCE):
            return
        track = FaceTrack(self.shot, Readings(self._expressions), scores=[score], detected_at=time)
        landmarks = self._fresh_mesh(picture, region)
        track.add(time, picture, region if landmarks is None else region_of(landmarks), landmarks, None)
        self.tracks.append(track)
        self._live.append(track)

    def _follow(
        self,
        track: FaceTrack,
        time: float,
        picture: np.ndarray,
        previous: np.ndarray,
        found: list[tuple[Region, float]] | None,
    ) -> None:
        """`found` is None on a frame that the detector skips. The track takes its own face out of it."""
        motion = face_motion(previous, picture, track.regions[-1])
        region = moved(track.regions[-1], motion)
        landmarks = self._models.landmarks(picture, region) if track.shapes[-1] else None
        if found is not None and (detection := self._claim(region, found, picture, is_meshed=landmarks is not None)):
            region, score = detection
            track.scores.append(score)
            track.detected_at = time
            if landmarks is None or region_of(landmarks).distance(region) > _MESH_DRIFT:
                landmarks = self._fresh_mesh(picture, region)
        track.add(time, picture, region if landmarks is None else region_of(landmarks), landmarks, motion)

    def _claim(
        self, expected: Region, found: list[tuple[Region, float]], picture: np.ndarray, *, is_meshed: bool
    ) -> tuple[Region, float] | None:
        near = [detection for detection in found if _is_same_face(expected, detection[0])]
        if not near and not is_meshed:  # Motion alone falls behind a head that turns quickly.
            free = [(face, score) for face, score in found if not _is_taken(face, self._live, _SAME_FACE_DISTANCE)]
            near = [(face, score) for face, score in free if _is_same_face(expected, face, _REACH_WITHOUT_MESH)]
        best = min(near, key=lambda detection: expected.distance(detection[0]), default=None)
        if best:
            found.remove(best)
        if best is None or best[1] < _SCORE_IF_SELDOM_MESHED:
            closer = self._models.detect_near(picture, expected)
            if closer and _is_same_face(expected, closer[0]) and (best is None or closer[1] > best[1]):
                best = closer
        return best if best and best[1] >= (_SCORE_TO_GO_ON if is_meshed else _SCORE_TO_BEGIN) else None

    def _fresh_mesh(self, picture: np.ndarray, detected: Region) -> np.ndarray | None:
        rough = self._models.landmarks(picture, detected)
        return None if rough is None else self._models.landmarks(picture, region_of(rough))


def _is_taken(region: Region, tracks: Iterable[FaceTrack], distance: float) -> bool:
    return any(track.regions[-1].distance(region) < distance for track in tracks)


def _is_same_face(before: Region, now: Region, reach: float = _SAME_FACE_DISTANCE) -> bool:
    return before.distance(now) < reach and _MOST_SHRINKING < now.size / before.size < _MOST_GROWTH


def _is_surely_a_face(track: FaceTrack, detector_runs: int) -> bool:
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
