"""The models that compare a question with a clip's frames and lines."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from gift.transforms.networks.clip_towers import TextTower
from gift.transforms.score.relevance import ClipContent, fuse
from gift.transforms.settings import EmbedSettings, ScoreSettings

if TYPE_CHECKING:
    from gift.transforms.networks.sentence_encoder import SentenceEncoder


class Scorer:
    def __init__(self, embed: EmbedSettings, settings: ScoreSettings) -> None:
        self.text_tower = TextTower(embed.model, exact=embed.exact)
        self._text_model = settings.text_model

    @cached_property
    def _sentence_encoder(self) -> "SentenceEncoder":
        from gift.transforms.networks.sentence_encoder import SentenceEncoder

        return SentenceEncoder(self._text_model)

    def __call__(self, clip: ClipContent, hints: Sequence[str]) -> np.ndarray:
        """[hints, frames] scores in [0, 1]."""
        frame_cosines = self.text_tower(hints) @ clip.embeddings.T
        line_cosines = np.zeros((len(hints), 0))
        if lines := [line.text for line in clip.utterances]:
            line_cosines = self._sentence_encoder(hints) @ self._sentence_encoder(lines).T
        return np.stack([fuse(clip, *row) for row in zip(hints, frame_cosines, line_cosines, strict=True)])
