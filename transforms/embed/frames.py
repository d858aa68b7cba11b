"""Embeds the frames of a clip that differ most. Each of the others gets a blend of those that it is most like."""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image
from scipy.spatial.distance import cdist

from gift.transforms.networks.clip_towers import ImageTower

_SIDE = 28
_COLOUR_WEIGHT = 0.05  # Beside edges, by which dark and boxed pictures differ as much as others.
# Differences, as shares of both pictures' detail.
_UNCHANGED = 0.01  # A frame this near an embedded one is never embedded,
_UNLIKE = 0.45  # and one this far from all of them always is.
_ALWAYS_AFFORDED = 1
_BLEND_SHARPNESS = 3


def embed_frames(tower: ImageTower, clips: Sequence[Sequence[bytes]], blends: Sequence[np.ndarray]) -> list[np.ndarray]:
    """[frames, width] unit vectors for each clip's JPEGs. A blend is [frames, frames] weights on the embedded ones."""
    chosen = [np.flatnonzero(blend.any(0)) for blend in blends]
    images = [
        Image.open(io.BytesIO(jpegs[at])) for jpegs, own in zip(clips, chosen, strict=True) for at in own.tolist()
    ]
    by_clip = np.split(tower(images), np.cumsum([len(own) for own in chosen])[:-1])
    mixed = [blend[:, own] @ vectors for blend, own, vectors in zip(blends, chosen, by_clip, strict=True)]
    return [vectors / np.linalg.norm(vectors, axis=1, keepdims=True) for vectors in mixed]


def blend_of(jpegs: Sequence[bytes], afforded: float) -> np.ndarray:
    """`afforded` is how many more frames may be embedded for differences that are small."""
    sketches = np.stack([_sketch(jpeg) for jpeg in jpegs])
    detail = np.abs(sketches).sum(1)
    distances = cdist(sketches, sketches, "cityblock") / (detail[:, None] + detail + 1)
    chosen = _representatives(distances, _ALWAYS_AFFORDED + afforded)
    apart = distances[:, chosen]
    blend = np.zeros_like(distances)
    blend[:, chosen] = np.where(apart <= _UNLIKE, (apart + 1e-6) ** -_BLEND_SHARPNESS, 0)
    blend[chosen] = np.eye(len(jpegs))[chosen]
    return blend / blend.sum(1, keepdims=True)


def _representatives(distances: np.ndarray, most: float) -> list[int]:
    """Greedy k-medoids: each next one brings all the frames nearest to one that is chosen."""
    chosen = [int(distances.sum(0).argmin())]
    while True:
        nearest = distances[:, chosen].min(1)
        candidates = np.flatnonzero(nearest > (_UNCHANGED if len(chosen) < most else _UNLIKE))
        if not len(candidates):
            return chosen
        chosen.append(int(candidates[np.minimum(nearest[:, None], distances[:, candidates]).sum(0).argmin()]))


def _sketch(jpeg: bytes) -> np.ndarray:
    image = Image.open(io.BytesIO(jpeg))
    image.draft("RGB", (_SIDE, _SIDE))
    small = np.asarray(image.convert("RGB").resize((_SIDE, _SIDE), Image.Resampling.BOX), np.float32)
    parts = np.diff(small, axis=0), np.diff(small, axis=1), _COLOUR_WEIGHT * small
    return np.concatenate([part.ravel() for part in parts])
