"""The embed stage: one unit vector a frame."""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image

from gift.transforms.clip import ClipView
from gift.transforms.elements import Embedded
from gift.transforms.engine.stage import Stage
from gift.transforms.networks import open_clip_loader
from gift.transforms.networks.clip_towers import ImageTower
from gift.transforms.settings import EmbedSettings

_GRID = 14
_UNCHANGED = 0.06  # Mean change in the most-changed patch, in the tower's units, where black to white is 2.


def embed_frames(tower: ImageTower, jpegs: Sequence[bytes], *, reuse: bool = True) -> np.ndarray:
    """[frames, width]. With `reuse`, a frame that looks like an earlier one in every patch takes its vector."""
    pixels = np.stack([tower.pixels(Image.open(io.BytesIO(jpeg))) for jpeg in jpegs])
    stand_ins = look_alikes(pixels) if reuse else list(range(len(pixels)))
    distinct, positions = np.unique(stand_ins, return_inverse=True)
    return tower.encode(pixels[distinct])[positions]


def look_alikes(pixels: np.ndarray) -> list[int]:
    """For each frame, the index of the frame that stands in for it."""
    count, channels, side, _ = pixels.shape
    cell = side // _GRID
    patches = pixels[:, :, : cell * _GRID : 2, : cell * _GRID : 2][:, :, : cell // 2 * _GRID, : cell // 2 * _GRID]
    patches = patches.reshape(count, channels, _GRID, cell // 2, _GRID, cell // 2)
    stand_ins: list[int] = []
    for frame in range(count):
        kept = sorted(set(stand_ins))
        change = np.abs(patches[kept] - patches[frame]).mean((1, 3, 5)).max((1, 2)) if kept else np.array([np.inf])
        stand_ins.append(kept[int(change.argmin())] if change.min() < _UNCHANGED else frame)
    return stand_ins


class Embed(Stage):
    name = "embed"
    thread_safe = True
    settings: EmbedSettings

    def revisions(self) -> dict[str, str]:
        return {"frames": open_clip_loader.revision(self.settings.model)}

    def load(self) -> ImageTower:
        return ImageTower(self.settings.model, exact=self.settings.exact)

    def without_models(self, clip: ClipView) -> Embedded | None:
        return None if clip.decoded.frames else Embedded(0, b"")

    def run(self, clip: ClipView, models: ImageTower) -> Embedded:
        vectors = embed_frames(models, clip.decoded.frames, reuse=not self.settings.exact)
        return Embedded(vectors.shape[1], vectors.astype(np.float16).tobytes())
