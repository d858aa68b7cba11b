"""A few bits that a re-encoded copy of a clip shares with its original."""

import io
from collections.abc import Sequence

import numpy as np

from gift.transforms.clip import ClipView
from gift.transforms.engine.stage import Stage

_NEAR = 0.1  # Share of bits that may differ.


class Fingerprint(Stage):
    name = "fingerprint"
    needs = ("frames", "audio")
    thread_safe = True

    def run(self, clip: ClipView, models: None) -> list[int]:
        return fingerprint(clip.frames, clip.samples)


def fingerprint(frames: Sequence[bytes], samples: np.ndarray) -> list[int]:
    """32-bit words: two for each of three frames, then two for how the loudness or the picture moves."""
    bits = []
    for frame in [frames[len(frames) * quarter // 4] for quarter in (1, 2, 3)] if frames else []:
        grey = _thumbnail(frame, (9, 8))
        bits.append((grey[:, 1:] > grey[:, :-1] + 2).ravel())
    if samples.any() and len(samples) >= 650:
        loudness = np.array([np.square(part).mean() for part in np.array_split(samples, 65)])
        bits.append(loudness[1:] > 1.1 * loudness[:-1] + 1e-8)
    elif len(frames) > 1:
        change = _thumbnail(frames[len(frames) * 3 // 4], (8, 8)) - _thumbnail(frames[len(frames) // 4], (8, 8))
        bits.append((change > 3).ravel())
    return np.packbits(np.concatenate(bits)).view(">u4").tolist() if bits else []


def look_up_keys(words: Sequence[int], seconds: float) -> list[str]:
    """Near copies very likely share one. Plain words, as from a black frame, would gather the whole corpus."""
    return [f"{at}:{word:x}:{round(seconds)}" for at, word in enumerate(words) if 4 <= word.bit_count() <= 28]


def are_near(one: Sequence[int], other: Sequence[int]) -> bool:
    if len(one) != len(other) or not one:
        return False
    differing = [(a ^ b).bit_count() for a, b in zip(one, other, strict=True)]
    # Two takes in one studio look alike, so the last words, which follow the sound, must agree by themselves.
    return sum(differing) <= _NEAR * 32 * len(one) and sum(differing[-2:]) <= _NEAR * 64


def _thumbnail(jpeg: bytes, size: tuple[int, int]) -> np.ndarray:
    from PIL import Image

    return np.asarray(Image.open(io.BytesIO(jpeg)).convert("L").resize(size, Image.Resampling.BOX), np.int16)
