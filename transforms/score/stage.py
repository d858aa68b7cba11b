"""The score stage: a score for each frame and question, and the frames that are kept."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from gift.schemas.types import Relevance, Split
from gift.transforms.clip import ClipView
from gift.transforms.elements import ClipRef, Question, Scored
from gift.transforms.engine.backends import Backend
from gift.transforms.engine.code_fingerprint import code_fingerprint
from gift.transforms.engine.stage import Memory, Stage
from gift.transforms.networks import open_clip_loader
from gift.transforms.networks.catalogue import revision
from gift.transforms.score.relevance import ClipContent
from gift.transforms.score.selection import select_frames, top_frames
from gift.transforms.settings import EmbedSettings, ScoreSettings
from gift.transforms.transcribe.utterances import as_utterance, group_utterances

# From a clip and its questions' hints to [hints, frames] scores.
_Scoring = Callable[[ClipContent, Sequence[str]], np.ndarray]


def hint(question: Question, split: Split) -> str:
    """Held-out records must not have their frames chosen by their answer."""
    return f"{question.text} {question.answer}" if split == "train" and question.answer else question.text


class Learned(NamedTuple):
    """A trained sampler, handed in from outside because this room does not import the model's."""

    revision: str
    module: str  # Where its code is.
    load: Callable[[], Callable[[np.ndarray, Sequence[str]], np.ndarray]]


class Score(Stage):
    name = "score"
    needs = ("timeline", "transcribe", "embed", "perceive", "questions", "split")
    memory = Memory(models=0.7, batch=0.1)
    settings: ScoreSettings

    def __init__(self, settings: ScoreSettings, embed: EmbedSettings, learned: Learned | None = None) -> None:
        super().__init__(settings)
        self._embed, self._learned = embed, learned
        self.thread_safe = not (learned or embed.exact)
        libraries = ("onnxruntime", "torch", "open-clip-torch", "transformers")
        self.backend = Backend(libraries, on_cpu="float32" if learned or embed.exact else "int8")

    def revisions(self) -> dict[str, str]:
        if self._learned:
            return {"sampler": self._learned.revision}
        return {
            "frames": open_clip_loader.revision(self._embed.model),
            "word match": revision(self.settings.text_model),
        }

    def inputs(self, ref: ClipRef) -> object:
        return self._embed, self._learned and code_fingerprint(self._learned.module)

    def load(self) -> _Scoring:
        if self._learned:
            sampler = self._learned.load()
            return lambda clip, hints: sampler(clip.embeddings, hints)
        from gift.transforms.score.scorer import Scorer

        return Scorer(self._embed, self.settings)

    def prepare(self) -> None:
        from gift.transforms.score.scorer import Scorer

        if isinstance(scoring := self.load(), Scorer):
            scoring.sentence_encoder()

    def without_models(self, clip: ClipView) -> Scored | None:
        count = len(clip.questions)
        if not count or clip.ref.media == "audio":
            return Scored([None] * count)
        return Scored([Relevance([1.0], [0])] * count) if len(clip.timeline.frame_times) == 1 else None

    def run(self, clip: ClipView, models: _Scoring) -> Scored:
        times = np.array(clip.timeline.frame_times)
        if not len(times):  # The picture may start after this clip has ended.
            return Scored([None] * len(clip.questions))
        perceived = clip.perceived
        lines = [as_utterance(words) for words in group_utterances(perceived.words(clip.transcript))]
        content = ClipContent(times, clip.embeddings, lines, perceived.evidence, perceived.people)
        hints = [hint(question, clip.split) for question in clip.questions]
        return Scored([self._relevance(scores, times) for scores in models(content, hints)])

    def _relevance(self, scores: np.ndarray, times: np.ndarray) -> Relevance:
        keep = self.settings.keep
        kept = top_frames(scores, keep) if self._learned else select_frames(scores, times, keep)
        return Relevance(scores.astype(float).round(4).tolist(), kept)
