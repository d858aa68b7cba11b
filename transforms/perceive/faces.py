"""The face perceiver: who is where, what expression they show, and by which cues."""

from typing import TYPE_CHECKING

from gift.transforms.clip import ClipView
from gift.transforms.elements import Perceived
from gift.transforms.engine.backends import Backend
from gift.transforms.engine.stage import Memory
from gift.transforms.networks.catalogue import revision
from gift.transforms.perceive.classifiers import classifier_revisions
from gift.transforms.perceive.perceiver import PerceiverStage
from gift.transforms.settings import FaceSettings

if TYPE_CHECKING:
    from gift.transforms.perceive.face_evidence import FaceReader


class Faces(PerceiverStage):
    name = "faces"
    thread_safe = True
    needs = ("timeline", "preview", "frames")
    backend = Backend(("ai-edge-litert", "onnxruntime", "torch", "open-clip-torch"), on_cpu="int8")
    memory = Memory(models=0.4, batch=0.2)
    settings: FaceSettings

    def revisions(self) -> dict[str, str]:
        return {"faces": revision(self.settings.detector)} | classifier_revisions("expression", self.settings.model)

    def load(self) -> "FaceReader":
        from gift.transforms.perceive.face_evidence import FaceReader

        return FaceReader(self.settings)

    def applies_to(self, clip: ClipView) -> bool:
        return bool(clip.timeline.frame_times)

    def run(self, clip: ClipView, models: "FaceReader") -> Perceived:
        return models.read(clip)
