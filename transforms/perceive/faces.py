"""Face evidence: who is where, what expression they show, and by which cues."""

import itertools
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from gift.schemas.types import Evidence, Span, Track
from gift.transforms.clip import ClipView
from gift.transforms.elements import Mouth, Perceived
from gift.transforms.engine.backends import Backend
from gift.transforms.engine.stage import Memory
from gift.transforms.networks.catalogue import revision
from gift.transforms.perceive.classifiers import Classifier, classifier_revisions
from gift.transforms.perceive.perceiver import PerceiverStage
from gift.transforms.settings import FaceSettings

if TYPE_CHECKING:
    from gift.transforms.perceive.tracking import FaceTrack

_HOLDS_FOR = 1.6  # Seconds that a reading stands while the mesh does not move.
_BRIEFEST = 0.3


class Faces(PerceiverStage):
    name = "faces"
    thread_safe = True
    needs = ("timeline", "preview", "frames")
    backend = Backend(("ai-edge-litert", "onnxruntime", "torch", "open-clip-torch"), on_cpu="int8")
    memory = Memory(models=0.4, batch=0.2)
    settings: FaceSettings

    def revisions(self) -> dict[str, str]:
        return {"faces": revision(self.settings.detector)} | classifier_revisions("expression", self.settings.model)

    def load(self) -> Any:
        from gift.transforms.networks.face_mesh import FaceModels

        return FaceModels(self.settings.detector), Classifier(self.settings.model, "face", self.settings.threshold)

    def applies_to(self, clip: ClipView) -> bool:
        return bool(clip.timeline.frame_times)

    def run(self, clip: ClipView, models: Any) -> Perceived:
        from gift.transforms.perceive.places import name_places
        from gift.transforms.perceive.tracking import track_faces

        tracks, size = track_faces(clip.pictures(), clip.timeline.shots, models[0])
        tracks.sort(key=lambda track: (track.times[0], track.regions[0].x))
        result = Perceived([], [], [])
        for number, (track, place) in enumerate(zip(tracks, name_places(tracks, size[0]), strict=True), 1):
            face = _Face(track, f"person {number}", place, size, models[1], revision(self.settings.detector))
            result.evidence.extend(face.evidence())
            result.tracks.append(face.stored_track())
            result.mouths.append(face.mouth())
        return result


def confident_stretches(
    times: list[float], probabilities: np.ndarray, labels: list[str], threshold: float, until: float
) -> Iterator[tuple[Span, np.ndarray]]:
    """Stretches over which one expression stays above the threshold, each with its mean distribution.

    A talking face passes through shapes that read as surprise, anger or fear, so those must be read twice in a row.
    """
    ends = [min(after, time + _HOLDS_FOR) for time, after in zip(times, [*times[1:], until], strict=True)]
    breaks = np.cumsum([0, *(end < after for end, after in zip(ends, times[1:], strict=False))])
    lengths = np.subtract(ends, times) + 1e-6
    for (label, _), group in itertools.groupby(range(len(times)), lambda at: (probabilities[at].argmax(), breaks[at])):
        members = list(group)
        # Single readings are noisy, so a stretch is judged by its mean, and sheds its weaker end until that is sure.
        while members and (mean := np.average(probabilities[members], 0, lengths[members]))[label] < threshold:
            members.pop(0 if probabilities[members[0], label] < probabilities[members[-1], label] else -1)
        passing = len(members) < 2 and labels[label] not in ("happy", "neutral")
        if members and (len(times) == 1 or (lengths[members].sum() >= _BRIEFEST and not passing)):
            yield Span(times[members[0]], ends[members[-1]]), mean


def outside(stretch: Span, gaps: list[Span]) -> list[Span]:
    """What the gaps, which are in time order, leave of a stretch; slivers aside."""
    edges = [time for gap in gaps if gap.overlap(stretch) > 0 for time in (gap.start, gap.end)]
    pieces = map(Span, [stretch.start, *edges[1::2]], [*edges[::2], stretch.end])
    return [piece for piece in pieces if piece == stretch or piece.seconds >= _BRIEFEST]


class _Face:
    def __init__(
        self, track: "FaceTrack", person: str, place: str | None, size: tuple[int, int], model: Classifier, mesh: str
    ) -> None:
        self._track, self._person, self._place, self._size = track, person, place, size
        self._model, self._mesh = model, mesh
        self._times = list(track.views)
        self._readings = model(list(track.views.values())) if track.views else np.zeros((0, len(model.labels)))

    def evidence(self) -> Iterator[Evidence]:
        from gift.transforms.perceive.face_cues import visible_cues

        track, model = self._track, self._model
        whole = Span(track.times[0], track.times[-1] + 1 / 12)
        yield self._item(whole, "presence", "visible", self._mesh, confidence=round(max(track.scores), 3))
        happy = np.zeros(len(track.times))
        if self._times and "happy" in model.labels:
            latest = np.maximum(np.searchsorted(self._times, track.times, "right") - 1, 0)
            happy = self._readings[latest, model.labels.index("happy")]
        cues = list(visible_cues(track, happy))
        yield from (self._item(span, cue, label, self._mesh) for cue, label, span in cues)
        if self._times:
            yield from self._emotions(whole.end, [span for cue, _, span in cues if cue == "smile"])

    def _emotions(self, until: float, smiles: list[Span]) -> Iterator[Evidence]:
        model = self._model
        for stretch, mean in confident_stretches(self._times, self._readings, model.labels, model.threshold, until):
            shares = model.shares(mean)
            details = {"confidence": shares[0].probability, "distribution": shares}
            # A reading stands until the next one, but the mesh knows when a smile began.
            for span in outside(stretch, smiles) if shares[0].label == "neutral" else [stretch]:
                yield self._item(span, "emotion", shares[0].label, model.origin, **details)

    def stored_track(self) -> Track:
        boxes = [self._box(at) for at in range(0, len(self._track.times), 3)]
        expressions = [self._model.shares(row) for row in self._readings]
        return Track(self._person, self._track.times[::3], boxes, self._times, expressions)

    def mouth(self) -> Mouth:
        seen = [(time, s.mouth_open) for time, s in zip(self._track.times, self._track.shapes, strict=True) if s]
        return Mouth(self._person, [time for time, _ in seen], [round(openness, 4) for _, openness in seen])

    def _item(self, span: Span, cue: str, label: str, origin: str, **details: Any) -> Evidence:
        box = self._box(int(np.abs(np.array(self._track.times) - span.start).argmin()))
        who: dict[str, Any] = {"person": self._person, "place": self._place, "box": box}
        return Evidence(span.start, span.end, modality="face", cue=cue, label=label, origin=origin, **who, **details)

    def _box(self, at: int) -> list[float]:
        region, (width, height) = self._track.regions[at], self._size
        corners = [(region.x - region.size / 2) / width, (region.y - region.size / 2) / height]
        corners += [(region.x + region.size / 2) / width, (region.y + region.size / 2) / height]
        return [round(min(1.0, max(0.0, value)), 3) for value in corners]
