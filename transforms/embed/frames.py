"""Embeds frames, and spares the tower those that have not changed."""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image

from gift.transforms.networks.clip_towers import ImageTower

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
    patches = _patches(pixels)
    stand_ins = [0]
    for frame in range(1, len(pixels)):
        kept = sorted(set(stand_ins))
        by_patch = np.abs(patches[kept] - patches[frame]).mean((1, 3, 5))
        change = by_patch.max((1, 2))
        stand_ins.append(kept[int(change.argmin())] if change.min() < _UNCHANGED else frame)
    return stand_ins


def _patches(pixels: np.ndarray) -> np.ndarray:
    """[frames, channels, row, y, column, x], of every second pixel."""
    count, channels, side, _ = pixels.shape
    patch_side = side // _GRID // 2
    covered = 2 * patch_side * _GRID
    return pixels[:, :, :covered:2, :covered:2].reshape(count, channels, _GRID, patch_side, _GRID, patch_side)
