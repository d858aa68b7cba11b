"""What each tracked face shows: where it is, its expressions, and its visible cues."""

from collections.abc import Iterator

import numpy as np

from gift.schemas.cues import Cue
from gift.schemas.labels import Emotion, FaceLabel
from gift.schemas.types import Evidence, Share, Span, Track
from gift.transforms.clip import ClipView
from gift.transforms.elements import Mouth, Perceived
from gift.transforms.networks.catalogue import revision
from gift.transforms.networks.face_mesh import FaceModels
from gift.transforms.perceive.classifiers import Classifier
from gift.transforms.perceive.expressions import confident_stretches, outside
from gift.transforms.perceive.face_cues import visible_cues
from gift.transforms.perceive.features import FaceView
from gift.transforms.perceive.perceiver import with_distribution
from gift.transforms.perceive.places import name_places
from gift.transforms.perceive.tracking import FRAME_SECONDS, FaceTrack, track_faces
from gift.transforms.settings import FaceSettings

_FRAMES_A_STORED_BOX = 3


class FaceReader:
    def __init__(self, settings: FaceSettings) -> None:
        self.detector = FaceModels(settings.detector)
        self.detector_origin = revision(settings.detector)
        self.expressions: Classifier[FaceView] = Classifier(settings.model, "face", settings.threshold)

    def read(self, clip: ClipView) -> Perceived:
        tracks, size = track_faces(clip.pictures(), clip.timeline.shots, self.detector)
        tracks.sort(key=lambda track: (track.times[0], track.regions[0].x))
        places = name_places(tracks, width=size[0])
        faces = [_Face(track, f"person {at + 1}", places[at], size, self) for at, track in enumerate(tracks)]
        return Perceived(
            evidence=[item for face in faces for item in face.evidence()],
            tracks=[face.stored_track() for face in faces],
            mouths=[face.mouth() for face in faces],
        )


class _Face:
    def __init__(
        self, track: FaceTrack, person: str, place: str | None, size: tuple[int, int], reader: FaceReader
    ) -> None:
        self._track, self._person, self._place, self._size = track, person, place, size
        self._model, self._detector_origin = reader.expressions, reader.detector_origin
        self._reading_times = list(track.views)
        self._readings = np.zeros((0, len(self._model.labels)))
        if track.views:
            self._readings = self._model(list(track.views.values()))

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
            person=self._person,
            times=[self._track.times[at] for at in stored],
            boxes=[self._box(at) for at in stored],
            expression_times=self._reading_times,
            expressions=[self._model.shares(row) for row in self._readings],
        )

    def mouth(self) -> Mouth:
        meshed = [(time, shape) for time, shape in zip(self._track.times, self._track.shapes, strict=True) if shape]
        return Mouth(self._person, [time for time, _ in meshed], [round(shape.mouth_open, 4) for _, shape in meshed])

    def _happiness(self) -> np.ndarray:
        """The latest reading's probability of it, at each of the track's times."""
        if not self._reading_times or Emotion.HAPPY not in self._model.labels:
            return np.zeros(len(self._track.times))
        latest = np.maximum(np.searchsorted(self._reading_times, self._track.times, "right") - 1, 0)
        return self._readings[latest, self._model.labels.index(Emotion.HAPPY)]

    def _emotions(self, until: float, smiles: list[Span]) -> Iterator[tuple[Span, list[Share]]]:
        model, times = self._model, self._reading_times
        if not times:
            return
        for stretch, mean in confident_stretches(times, self._readings, model.labels, model.threshold, until):
            shares = model.shares(mean)
            # A reading stands until the next one, but the mesh knows when a smile began.
            spans = outside(stretch, smiles) if shares[0].label == Emotion.NEUTRAL else [stretch]
            yield from ((span, shares) for span in spans)

    def _item(self, span: Span, cue: Cue, label: FaceLabel, confidence: float | None = None) -> Evidence:
        nearest = int(np.abs(np.array(self._track.times) - span.start).argmin())
        return Evidence(
            span.start,
            span.end,
            modality="face",
            person=self._person,
            place=self._place,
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
