"""The models that compare a question with a clip's frames and lines."""

import functools
import threading
from collections.abc import Sequence

import numpy as np

from gift.transforms.networks.clip_towers import TextTower
from gift.transforms.networks.sentence_encoder import SentenceEncoder
from gift.transforms.score.relevance import ClipContent, fuse, is_anchored
from gift.transforms.settings import EmbedSettings, ScoreSettings


class Scorer:
    """Several threads may call it at once."""

    def __init__(self, embed: EmbedSettings, settings: ScoreSettings) -> None:
        self.text_tower = TextTower(embed.model, exact=embed.exact)
        self._sentence_encoder = functools.cache(lambda: SentenceEncoder(settings.text_model, exact=embed.exact))
        self._loading = threading.Lock()

    def __call__(self, clip: ClipContent, hints: Sequence[str]) -> np.ndarray:
        """[hints, frames] scores in [0, 1]."""
        frame_cosines = np.zeros((len(hints), len(clip.times)))
        if searching := [at for at, hint in enumerate(hints) if not is_anchored(clip, hint)]:
            frame_cosines[searching] = self.text_tower([hints[at] for at in searching]) @ clip.embeddings.T
        line_cosines = np.zeros((len(hints), 0))
        if lines := [line.text for line in clip.utterances]:
            encoder = self.sentence_encoder()
            line_cosines = encoder(hints) @ encoder(lines).T
        return np.stack([fuse(clip, *row) for row in zip(hints, frame_cosines, line_cosines, strict=True)])

    def sentence_encoder(self) -> SentenceEncoder:
        """Loaded when the first line is met."""
        with self._loading:
            return self._sentence_encoder()
