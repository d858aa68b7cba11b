"""Chooses among descriptions of a picture, by a CLIP-style model."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from scipy.special import softmax

from gift.runtime.devices import device
from gift.runtime.hashing import digest
from gift.runtime.user_cache import cached_folder
from gift.transforms.engine.code_fingerprint import code_fingerprint
from gift.transforms.networks import open_clip_loader
from gift.transforms.networks.clip_towers import TextTower

Choice = Mapping[str, Sequence[str]]  # Each answer's prompts.
_LOGIT_SCALE = 100  # CLIP's; SigLIP's is near it.


class ZeroShot:
    """The prompts never change, so they are embedded once a machine, and the text tower is not loaded again."""

    def __init__(self, name: str, choices: Sequence[Choice], *, exact: bool = False) -> None:
        prompts = sorted({prompt for choice in choices for own in choice.values() for prompt in own})

        def fill(folder: Path) -> None:
            np.save(
                folder / "vectors.npy", TextTower(name, exact=exact)([f"a photo of {prompt}." for prompt in prompts])
            )

        key = digest(open_clip_loader.revision(name), device(), exact, prompts, code_fingerprint(__name__))
        vectors = np.load(cached_folder(f"prompts/{key}", fill) / "vectors.npy")
        self._vectors = dict(zip(prompts, vectors, strict=True))

    def __call__(self, image_vectors: np.ndarray, choice: Choice) -> dict[str, float]:
        """Each answer's probability, from [views, width] unit vectors of one thing."""
        cosines = [np.mean([image_vectors @ self._vectors[prompt] for prompt in own]) for own in choice.values()]
        probabilities = softmax(_LOGIT_SCALE * np.array(cosines))
        return {answer: round(float(share), 3) for answer, share in zip(choice, probabilities, strict=True)}
