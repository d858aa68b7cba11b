"""The embed stage: one unit vector a frame."""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image

from gift.transforms.clip import ClipView
from gift.transforms.elements import Embedded
from gift.transforms.engine.backends import Backend
from gift.transforms.engine.stage import Memory, Stage
from gift.transforms.networks import open_clip_loader
from gift.transforms.networks.clip_towers import ImageTower
from gift.transforms.settings import EmbedSettings

_GRID = 14
_UNCHANGED = 0.06  # Mean change in the most-changed patch, in the tower's units, where black to white is 2.


def embed_frames(tower: ImageTower, clips: Sequence[Sequence[bytes]], *, reuse: bool = True) -> list[np.ndarray]:
    """[frames, width] for each clip's JPEGs. With `reuse`, a frame like an earlier one of its clip takes its vector."""
    distinct: list[np.ndarray] = []
    rows = []
    for jpegs in clips:
        pixels = np.stack([tower.pixels(Image.open(io.BytesIO(jpeg))) for jpeg in jpegs])
        stand_ins = look_alikes(pixels) if reuse else list(range(len(pixels)))
        kept, positions = np.unique(stand_ins, return_inverse=True)
        rows.append(len(distinct) + positions)
        distinct.extend(pixels[kept])
    vectors = tower.encode(np.stack(distinct))
    return [vectors[own] for own in rows]


def look_alikes(pixels: np.ndarray) -> list[int]:
    """For each frame, the index of the frame that stands in for it."""
    count, channels, side, _ = pixels.shape
    cell = side // _GRID
    halved = pixels[:, :, : cell * _GRID : 2, : cell * _GRID : 2]
    half = cell // 2
    patches = halved[:, :, : half * _GRID, : half * _GRID].reshape(count, channels, _GRID, half, _GRID, half)
    stand_ins = [0]
    for frame in range(1, count):
        kept = sorted(set(stand_ins))
        by_patch = np.abs(patches[kept] - patches[frame]).mean((1, 3, 5))
        change = by_patch.max((1, 2))
        stand_ins.append(kept[int(change.argmin())] if change.min() < _UNCHANGED else frame)
    return stand_ins


class Embed(Stage):
    name = "embed"
    needs = ("frames",)
    memory = Memory(models=0.5, batch=0.3)
    batch_size = 2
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

    def load(self) -> ImageTower:
        return ImageTower(self.settings.model, exact=self.settings.exact)

    def without_models(self, clip: ClipView) -> Embedded | None:
        return None if clip.frames else Embedded(0, b"")

    def run_batch(self, clips: Sequence[ClipView], models: ImageTower) -> list[Embedded]:
        embedded = embed_frames(models, [clip.frames for clip in clips], reuse=not self.settings.exact)
        return [Embedded(vectors.shape[1], vectors.astype(np.float16).tobytes()) for vectors in embedded]
