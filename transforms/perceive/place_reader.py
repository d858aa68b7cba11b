"""Names the place that frames show, zero-shot, from their embeddings."""

import numpy as np

from gift.schemas.types import Share
from gift.transforms.networks.zero_shot import ZeroShot
from gift.transforms.perceive.places import NO_PLACE, PLACES
from gift.transforms.settings import EmbedSettings

_THRESHOLD = 0.5  # Chosen on the tuning frames of benchmarks/places.
_PLACE_OF_PROMPT = {f"a person {where}": place for place, ways in PLACES.items() for where in ways}
_EACH_PROMPT = {prompt: [prompt] for prompt in (*_PLACE_OF_PROMPT, *NO_PLACE)}


class PlaceReader:
    def __init__(self, embed: EmbedSettings, threshold: float | None = None) -> None:
        self._choose = ZeroShot(embed.model, [_EACH_PROMPT], exact=embed.exact)
        self._threshold = _THRESHOLD if threshold is None else threshold

    def __call__(self, frames: np.ndarray) -> Share | None:
        """The place with the highest mean probability over [frames, width] unit vectors, or None to abstain."""
        if not len(frames):
            return None
        totals = dict.fromkeys(PLACES, 0.0)
        for frame in frames:
            shares = self._choose(frame[None], _EACH_PROMPT)
            for prompt, place in _PLACE_OF_PROMPT.items():
                totals[place] += shares[prompt]
        place = max(totals, key=totals.__getitem__)
        probability = min(1.0, round(totals[place] / len(frames), 3))  # The shares come rounded.
        return Share(place, probability) if probability >= self._threshold else None
