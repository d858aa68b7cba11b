"""What each tracked face shows: where it is, its expressions, and its visible cues."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from gift.schemas.cues import Cue
from gift.schemas.labels import Emotion, FaceLabel
from gift.schemas.types import Evidence, Share, Span, Track
from gift.transforms.elements import FaceSeries
from gift.transforms.networks.catalogue import revision
from gift.transforms.networks.face_mesh import FaceModels
from gift.transforms.perceive.expression_model import ExpressionModel
from gift.transforms.perceive.expressions import confident_stretches, is_too_small_for, outside
from gift.transforms.perceive.face_crops import with_cropped_face
from gift.transforms.perceive.face_cues import visible_cues
from gift.transforms.perceive.face_track import FRAME_SECONDS, FaceTrack
from gift.transforms.perceive.head_series import HeadSeries, TrackedHeads
from gift.transforms.perceive.perceiver import with_distribution
from gift.transforms.perceive.tracking import track_faces
from gift.transforms.settings import FaceSettings

_FRAMES_A_STORED_BOX = 3


class FaceReader:
    def __init__(self, settings: FaceSettings) -> None:
        self.detector = FaceModels(settings.detector)
        self.detector_origin = revision(settings.detector)
        self.expressions = ExpressionModel(settings.model, settings.threshold)

    def read(self, frames: Iterable[tuple[float, np.ndarray]], shots: Sequence[float]) -> TrackedHeads:
        return self._tracked(*track_faces(frames, shots, self.detector, self.expressions))

    def read_picture(self, picture: np.ndarray) -> TrackedHeads:
        tracks, size = track_faces([(0.0, picture)], [], self.detector, self.expressions)
        return self._tracked(with_cropped_face(tracks, picture, self.detector, self.expressions), size)

    def _tracked(self, tracks: list[FaceTrack], size: tuple[int, int]) -> TrackedHeads:
        tracks.sort(key=lambda track: (track.times[0], track.regions[0].x))
        by_name = {f"track {number}": track for number, track in enumerate(tracks, 1)}
        faces = [_Face(track, name, size, self) for name, track in by_name.items()]
        return TrackedHeads(
            evidence=[item for face in faces for item in face.evidence()],
            tracks=[face.stored_track() for face in faces],
            series=[face.series() for face in faces],
            portraits={name: track.portraits for name, track in by_name.items()},
            heads=[face.head() for face in faces],
        )


class _Face:
    def __init__(self, track: FaceTrack, name: str, size: tuple[int, int], reader: FaceReader) -> None:
        self._track, self._name, self._size = track, name, size
        self._model, self._detector_origin = reader.expressions, reader.detector_origin
        self._reading_times, self._readings = track.readings.times, track.readings.probabilities()

    def evidence(self) -> Iterator[Evidence]:
        track = self._track
        whole = Span(track.times[0], track.times[-1] + FRAME_SECONDS)
        yield self._item(whole, Cue.PRESENCE, FaceLabel.VISIBLE, confidence=round(max(track.scores), 3))
        smiles = []
        for cue, label, span in visible_cues(track, self._happiness()):
            yield self._item(span, cue, label)
            if cue == Cue.SMILE:
                smiles.append(span)
        for span, shares in self._emotions(whole.end, smiles):
            seen = self._item(span, Cue.PRESENCE, FaceLabel.VISIBLE)
            yield with_distribution(seen, Cue.EMOTION, shares, self._model.origin)

    def stored_track(self) -> Track:
        stored = range(0, len(self._track.times), _FRAMES_A_STORED_BOX)
        return Track(
            person=self._name,
            times=[self._track.times[at] for at in stored],
            boxes=[self._box(at) for at in stored],
            expression_times=self._reading_times,
            expressions=[self._model.shares(row) for row in self._readings],
        )

    def series(self) -> FaceSeries:
        shapes, motions = self._track.shapes, self._track.motions
        return FaceSeries(
            self._name,
            self._track.times,
            mouth_open=[shape.mouth_open if shape else np.nan for shape in shapes],
            mouth_width=[shape.mouth_width if shape else np.nan for shape in shapes],
            jaw_drop=[motion.jaw_drop if motion else np.nan for motion in motions],
            deformation=[motion.deformation if motion else np.nan for motion in motions],
            shift=[motion.shift if motion else np.nan for motion in motions],
        )

    def head(self) -> HeadSeries:
        track = self._track
        return HeadSeries(
            self._name,
            track.shot,
            track.times,
            x=[region.x for region in track.regions],
            size=[region.size for region in track.regions],
            yaw=[shape.yaw if shape else np.nan for shape in track.shapes],
            pitch=[shape.pitch if shape else np.nan for shape in track.shapes],
            facing=[region.facing for region in track.regions],
            across=[motion.across if motion else np.nan for motion in track.motions],
            down=[motion.down if motion else np.nan for motion in track.motions],
        )

    def _happiness(self) -> np.ndarray:
        """Its probability at each of the track's times, between the readings."""
        if not self._reading_times or Emotion.HAPPY not in self._model.labels:
            return np.zeros(len(self._track.times))
        happy = self._readings[:, self._model.labels.index(Emotion.HAPPY)]
        return np.interp(self._track.times, self._reading_times, happy)

    def _emotions(self, until: float, smiles: list[Span]) -> Iterator[tuple[Span, list[Share]]]:
        model, times = self._model, self._reading_times
        if not times:
            return
        for stretch, mean in confident_stretches(times, self._readings, model.labels, model.threshold, until):
            shares = model.shares(mean)
            if len(self._track.times) > 1 and is_too_small_for(shares[0].label, self._pixels_during(stretch)):
                continue
            # A reading stands until the next one, but the mesh knows when a smile began.
            spans = outside(stretch, smiles) if shares[0].label == Emotion.NEUTRAL else [stretch]
            yield from ((span, shares) for span in spans)

    def _pixels_during(self, span: Span) -> float:
        first, last = np.searchsorted(self._track.times, [span.start, span.end])
        return float(np.median([region.size for region in self._track.regions[first : last + 1]]))

    def _item(self, span: Span, cue: Cue, label: FaceLabel, confidence: float | None = None) -> Evidence:
        nearest = int(np.abs(np.array(self._track.times) - span.start).argmin())
        return Evidence(
            span.start,
            span.end,
            modality="face",
            person=self._name,
            cue=cue,
            label=label,
            confidence=confidence,
            box=self._box(nearest),
            origin=self._detector_origin,
        )

    def _box(self, at: int) -> list[float]:
        region, (width, height) = self._track.regions[at], self._size
        half = region.size / 2
        left, right = (region.x - half) / width, (region.x + half) / width
        top, bottom = (region.y - half) / height, (region.y + half) / height
        return [round(min(1.0, max(0.0, edge)), 3) for edge in (left, top, right, bottom)]
