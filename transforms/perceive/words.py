"""Word evidence: each line as spoken, with its sentiment and emotion where the language allows."""

from collections.abc import Iterator
from typing import Any

from gift.runtime.text import join_words, split_words
from gift.schemas.types import Evidence
from gift.transforms.clip import ClipView
from gift.transforms.elements import Utterance
from gift.transforms.engine.backends import TORCH
from gift.transforms.engine.stage import Memory
from gift.transforms.perceive.classifiers import Classifier, classifier_revisions
from gift.transforms.perceive.perceiver import PerceiverStage
from gift.transforms.settings import WordSettings

_QUOTABLE = 0.7  # Mean word probability; below it Whisper's lines are too often misheard to quote.


class Words(PerceiverStage):
    name = "words"
    needs = ("transcribe",)
    backend = TORCH
    memory = Memory(models=0.6, batch=0.2)
    settings: WordSettings

    def revisions(self) -> dict[str, str]:
        sentiment = classifier_revisions("sentiment", self.settings.sentiment_model)
        return sentiment | classifier_revisions("word emotion", self.settings.emotion_model)

    def load(self) -> dict[str, Classifier]:
        encoders: dict[str, Any] = {}
        names = {"sentiment": self.settings.sentiment_model, "emotion": self.settings.emotion_model}
        return {cue: Classifier(name, "text", self.settings.threshold, encoders) for cue, name in names.items()}

    def applies_to(self, clip: ClipView) -> bool:
        return bool(clip.transcript.utterances)

    def perceive(self, clip: ClipView, models: dict[str, Classifier]) -> Iterator[Evidence]:
        transcript = clip.transcript
        for line in transcript.utterances:
            if line.confidence is not None and line.confidence < _QUOTABLE:
                continue
            yield _item(line, cue="line", label="said", confidence=line.confidence, origin=transcript.origin)
            if transcript.language in self.settings.languages and line.word_count >= 3:
                for cue, model in models.items():
                    shares = model.shares(model([line.text])[0])
                    if shares[0].probability >= model.threshold:
                        claim = {"label": shares[0].label, "confidence": shares[0].probability, "distribution": shares}
                        yield _item(line, cue=cue, origin=model.origin, **claim)
                        if (
                            cue == "sentiment"
                            and shares[0].label != "neutral"
                            and (word := _key_word(line.text, model))
                        ):
                            yield _item(line, cue="key word", label=word, origin=model.origin)


def _key_word(text: str, model: Classifier) -> str | None:
    """The word without which the sentiment would weaken most, if any matters much."""
    words = split_words(text)[:40]
    readings = model([text, *(join_words(words[:at] + words[at + 1 :]) for at in range(len(words)))])
    drops = (readings[0] - readings[1:])[:, readings[0].argmax()]
    return words[drops.argmax()].strip('.,!?;:"“”') or None if drops.max() > 0.15 else None


def _item(line: Utterance, **fields: Any) -> Evidence:
    return Evidence(line.start, line.end, modality="words", speaker=line.speaker, quote=line.text, **fields)
