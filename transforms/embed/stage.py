"""The embed stage: one unit vector a frame."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from gift.transforms.clip import ClipView
from gift.transforms.elements import Embedded
from gift.transforms.engine.backends import Backend
from gift.transforms.engine.stage import Memory, Stage
from gift.transforms.networks import open_clip_loader
from gift.transforms.settings import EmbedSettings

if TYPE_CHECKING:
    from gift.transforms.networks.clip_towers import ImageTower


class Embed(Stage):
    name = "embed"
    needs = ("frames",)
    memory = Memory(models=0.2, batch=0.1)
    batch_size = 4
    thread_safe = True
    settings: EmbedSettings

    def __init__(self, settings: EmbedSettings) -> None:
        super().__init__(settings)
        if settings.exact:
            self.backend = Backend(("torch", "open-clip-torch"), on_cpu="float32", on_gpu="float32")
        else:
            self.backend = Backend(("onnxruntime", "torch", "open-clip-torch"), on_cpu="int8")

    def revisions(self) -> dict[str, str]:
        return {"frames": open_clip_loader.revision(self.settings.model)}

    def load(self) -> "ImageTower":
        from gift.transforms.networks.clip_towers import ImageTower

        return ImageTower(self.settings.model, exact=self.settings.exact)

    def without_models(self, clip: ClipView) -> Embedded | None:
        return None if clip.frames else Embedded(0, b"")

    def run_batch(self, clips: Sequence[ClipView], models: "ImageTower") -> list[Embedded]:
        from gift.transforms.embed.frames import blend_of, embed_frames

        exact, rate = self.settings.exact, self.settings.rate
        blends = [
            np.eye(len(clip.frames)) if exact else blend_of(clip.frames, rate * clip.ref.seconds) for clip in clips
        ]
        embedded = embed_frames(models, [clip.frames for clip in clips], blends)
        return [Embedded(vectors.shape[1], vectors.astype(np.float16).tobytes()) for vectors in embedded]
