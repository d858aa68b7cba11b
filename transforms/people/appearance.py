"""The appearance stage: what each face track looks like, so that `people` can link them without any picture."""

from typing import TYPE_CHECKING, NamedTuple

from gift.transforms.clip import ClipView
from gift.transforms.elements import Looks, Tracked
from gift.transforms.engine.backends import Backend
from gift.transforms.engine.stage import Memory, Stage
from gift.transforms.networks.catalogue import revision
from gift.transforms.networks.open_clip_loader import revision as clip_revision

if TYPE_CHECKING:
    from gift.transforms.people.looks import LookReader


class AppearanceModels(NamedTuple):
    appearance: str
    clothes: str


class Appearance(Stage):
    name = "appearance"
    needs = ("faces", "timeline", "frames")
    backend = Backend(("onnxruntime", "torch", "transformers"), on_cpu="int8")
    memory = Memory(models=0.2, batch=0.1)
    thread_safe = True
    settings: AppearanceModels

    def revisions(self) -> dict[str, str]:
        return {"appearance": revision(self.settings.appearance), "clothes": clip_revision(self.settings.clothes)}

    def load(self) -> "LookReader":
        from gift.transforms.people.looks import LookReader

        return LookReader(self.settings.appearance, self.settings.clothes)

    def without_models(self, clip: ClipView) -> Looks | None:
        return None if clip.result("faces", Tracked).tracks else Looks([])

    def run(self, clip: ClipView, models: "LookReader") -> Looks:
        return models.read(clip)
