"""The score stage: each frame's relevance to a question, from the picture, the timed words and the evidence."""

import math
import re
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from gift.runtime.text import plain_words
from gift.schemas.types import Evidence, Relevance, Span, Timed
from gift.transforms.clip import ClipView
from gift.transforms.elements import ClipRef, Question, Scored, Utterance
from gift.transforms.engine.backends import Backend
from gift.transforms.engine.code_fingerprint import code_fingerprint
from gift.transforms.engine.stage import Memory, Stage
from gift.transforms.networks import open_clip_loader
from gift.transforms.networks.catalogue import revision
from gift.transforms.networks.clip_towers import TextTower
from gift.transforms.settings import EmbedSettings, ScoreSettings
from gift.transforms.wording.terms import labels_in, labels_of, people_in, quotes_in, stems, times_in

_PICTURE_RANGE = 0.05  # A smaller spread of cosines is noise, as in a still shot.
_WEIGHTS = {"picture": 1.0, "words": 1.6, "evidence": 0.8, "times": 2.5}
_COVERAGE = 0.15
_SAME_SHOT = 0.8  # Cosine between neighbouring frames.
_ABOUT_SPEECH = re.compile(
    r"“|\b(?:sa(?:ys?|id|ying)|t(?:alk|ell|old)|mention|remark|speaks? (?:of|about)|discuss|explain|ask|hear"
    r"|word|line\b|comes? up|brings? up|refers?|describ(?:ed|es|ing)|topic|subject|stor(?:y|ies))"
)


class Scene(NamedTuple):
    """What the scorer may know of a clip. It is never told which evidence a record cites."""

    times: np.ndarray
    embeddings: np.ndarray
    utterances: Sequence[Utterance]
    evidence: Sequence[Evidence]


def hint(question: Question, split: str) -> str:
    """Held-out records must not have their frames chosen by their answer."""
    return f"{question.text} {question.answer}" if split == "train" and question.answer else question.text


class Scorer:
    def __init__(self, embed: EmbedSettings, settings: ScoreSettings) -> None:
        self.text_tower, self._text_model = TextTower(embed.model, exact=embed.exact), settings.text_model

    @cached_property
    def _sentences(self) -> Callable[[Sequence[str]], np.ndarray]:
        from gift.transforms.networks.sentence_encoder import SentenceEncoder

        return SentenceEncoder(self._text_model)

    def __call__(self, scene: Scene, hints: Sequence[str]) -> np.ndarray:
        """[hints, frames] scores in [0, 1]."""
        cosines = self.text_tower(hints) @ scene.embeddings.T
        meanings = np.zeros((len(hints), 0))
        if scene.utterances:
            meanings = self._sentences(hints) @ self._sentences([line.text for line in scene.utterances]).T
        return np.stack([fuse(scene, *parts) for parts in zip(hints, cosines, meanings, strict=True)])


def fuse(scene: Scene, text: str, cosines: np.ndarray, meanings: np.ndarray) -> np.ndarray:
    """A question on what is said leans on the words, and any other on the picture."""
    times, on_speech = times_in(text), bool(scene.utterances and _ABOUT_SPEECH.search(text.lower()))
    cosines = _within_shots(cosines, scene.embeddings)
    matches = _word_matches(scene.utterances, text, meanings, on_speech)
    signals = {
        "picture": (cosines - cosines.min()) / max(float(np.ptp(cosines)), _PICTURE_RANGE) * (0.2 if on_speech else 1),
        "words": _spread(scene.times, scene.utterances, matches),
        "evidence": _spread(scene.times, scene.evidence, [_evidence_match(item, text) for item in scene.evidence]),
        "times": _spread(scene.times, [Span(min(times), max(times))] if times else [], [1.0]),
    }
    total = np.sum([_WEIGHTS[name] * signal for name, signal in signals.items()], axis=0)
    return total / max(1.0, float(np.max(total)))


def select_frames(scores: np.ndarray, times: np.ndarray, keep: int) -> list[int]:
    """Greedily the best frame, less a charge for lying near one already kept; in time order."""
    reach = max(float(np.ptp(times)), 1e-6) / keep
    charge, kept = np.zeros(len(scores)), []
    for _ in range(min(keep, len(scores))):
        kept.append(int(np.argmax(scores - charge)))
        charge = np.maximum(charge, _COVERAGE * np.exp(-(((times - times[kept[-1]]) / reach) ** 2)))
        charge[kept] = np.inf
    return sorted(kept)


def _within_shots(values: np.ndarray, embeddings: np.ndarray) -> np.ndarray:
    """Each value halfway to its shot's best, as a thing that one frame shows well is there through the shot."""
    shots = np.cumsum([0, *((embeddings[1:] * embeddings[:-1]).sum(1) < _SAME_SHOT)])
    return (values + np.array([values[shots == shot].max() for shot in shots])) / 2


def _spread(times: np.ndarray, spans: Sequence[Timed], strengths: Sequence[float]) -> np.ndarray:
    """Each span's strength over its frames, fading over about two frames' gap on either side."""
    curve, fade = np.zeros(len(times)), max(0.3, 2 * float(np.ptp(times)) / len(times))
    for span, strength in zip(spans, strengths, strict=False):
        if strength > 0:
            outside = np.maximum(0, np.maximum(span.start - times, times - span.end))
            curve = np.maximum(curve, strength * np.exp(-outside / fade))
    return curve


def _word_matches(lines: Sequence[Utterance], text: str, meanings: np.ndarray, on_speech: bool) -> list[float]:
    """A line matches by being quoted, by sharing rare words, or by meaning."""
    asked, quotes = stems(text), [" ".join(plain_words(quote)) for quote in quotes_in(text)]
    said = [stems(line.text) for line in lines]
    matches = []
    for line, own, meaning in zip(lines, said, meanings, strict=True):
        plain = f" {' '.join(plain_words(line.text))} "
        is_quoted = any(
            f" {quote} " in plain or (len(plain) > 10 and plain in f" {quote} ") for quote in quotes if quote
        )
        rarity = sum(1 / sum(stem in other for other in said) for stem in own & asked)
        matches.append(max(float(is_quoted), 1 - math.exp(-rarity / 2), float(meaning)))
    best = max(matches, default=0.0)
    if on_speech and best > 0.15:  # Some line is meant, so the likeliest counts in full, however loose the match.
        return [(max(match, 0) / best) ** 3 for match in matches]
    return [max(0.0, (match - 0.45) / 0.55) for match in matches]


def _evidence_match(item: Evidence, text: str) -> float:
    people = people_in(text)
    if item.place and people and item.place not in people:
        return 0.0
    return 1.0 if labels_of(item) & labels_in(text) else 0.3 if item.cue == "presence" and people else 0.0


class Learned(NamedTuple):
    """A trained sampler, handed in from outside because this room does not import the model's."""

    revision: str
    module: str  # Where its code is.
    load: Callable[[], Callable[[np.ndarray, Sequence[str]], np.ndarray]]


class Score(Stage):
    name = "score"
    needs = ("timeline", "transcribe", "embed", "perceive", "questions", "split")
    memory = Memory(models=0.9, batch=0.2)
    settings: ScoreSettings

    def __init__(self, settings: ScoreSettings, embed: EmbedSettings, learned: Learned | None = None) -> None:
        super().__init__(settings)
        self._embed, self._learned = embed, learned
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

    def load(self) -> Any:
        return self._learned.load() if self._learned else Scorer(self._embed, self.settings)

    def without_models(self, clip: ClipView) -> Scored | None:
        count = len(clip.questions)
        if not count or clip.ref.media == "audio":
            return Scored([None] * count)
        return Scored([Relevance([1.0], [0])] * count) if len(clip.timeline.frame_times) == 1 else None

    def run(self, clip: ClipView, models: Any) -> Scored:
        times = np.array(clip.timeline.frame_times)
        if not len(times):  # The picture may start after this clip has ended.
            return Scored([None] * len(clip.questions))
        hints = [hint(question, clip.split) for question in clip.questions]
        keep = self.settings.keep
        if self._learned:
            rows = models(clip.embeddings, hints)
            chosen = [sorted(np.argsort(-row, kind="stable")[:keep].tolist()) for row in rows]
        else:
            rows = models(Scene(times, clip.embeddings, clip.transcript.utterances, clip.perceived.evidence), hints)
            chosen = [select_frames(row, times, keep) for row in rows]
        return Scored(
            [Relevance(row.astype(float).round(4).tolist(), kept) for row, kept in zip(rows, chosen, strict=True)]
        )
