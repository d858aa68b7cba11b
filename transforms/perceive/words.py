"""Word evidence: each line as spoken, with its sentiment and emotion where the language allows."""

from collections.abc import Iterator

from msgspec.structs import replace

from gift.runtime.text import join_words, split_words
from gift.schemas.cues import Cue
from gift.schemas.labels import Sentiment, WordsLabel
from gift.schemas.types import Evidence
from gift.transforms.clip import ClipView
from gift.transforms.engine.backends import ONNX_INT8
from gift.transforms.engine.stage import Memory
from gift.transforms.perceive.classifiers import Classifier, Network, classifier_revisions
from gift.transforms.perceive.perceiver import PerceiverStage, with_distribution
from gift.transforms.settings import WordSettings

_QUOTABLE = 0.7  # Mean word probability; below it Whisper's lines are too often misheard to quote.
_FEWEST_WORDS_JUDGED = 3
_MOST_WORDS_TRIED = 40
_KEY_WORD_DROP = 0.15  # In the sentiment's probability.


class Words(PerceiverStage):
    name = "words"
    needs = ("people",)
    backend = ONNX_INT8
    memory = Memory(models=0.5, batch=0.1)
    settings: WordSettings

    def revisions(self) -> dict[str, str]:
        sentiment = classifier_revisions("sentiment", self.settings.sentiment_model)
        return sentiment | classifier_revisions("word emotion", self.settings.emotion_model)

    def load(self) -> dict[Cue, Classifier[str]]:
        encoders: dict[str, Network[str]] = {}
        names = {Cue.SENTIMENT: self.settings.sentiment_model, Cue.EMOTION: self.settings.emotion_model}
        return {cue: Classifier(name, "text", self.settings.threshold, encoders) for cue, name in names.items()}

    def applies_to(self, clip: ClipView) -> bool:
        return bool(clip.scene.transcript.utterances)

    def perceive(self, clip: ClipView, models: dict[Cue, Classifier[str]]) -> Iterator[Evidence]:
        transcript = clip.scene.transcript
        for line in transcript.utterances:
            if line.confidence is not None and line.confidence < _QUOTABLE:
                continue
            said = Evidence(
                line.start,
                line.end,
                modality="words",
                person=line.person,
                speaker=line.speaker,
                cue=Cue.LINE,
                label=WordsLabel.SAID,
                confidence=line.confidence,
                quote=line.text,
                origin=transcript.origin,
            )
            yield said
            if transcript.language_of(line) in self.settings.languages and line.word_count >= _FEWEST_WORDS_JUDGED:
                for cue, model in models.items():
                    yield from _readings(said, line.text, cue, model)


def _readings(said: Evidence, text: str, cue: Cue, model: Classifier[str]) -> Iterator[Evidence]:
    shares = model.shares(model([text])[0])
    if shares[0].probability < model.threshold:
        return
    yield with_distribution(said, cue, shares, model.origin)
    if cue == Cue.SENTIMENT and shares[0].label != Sentiment.NEUTRAL and (word := _key_word(text, model)):
        yield replace(said, cue=Cue.KEY_WORD, label=word, confidence=None, origin=model.origin)


def _key_word(text: str, model: Classifier[str]) -> str | None:
    """The word without which the sentiment would weaken most, if any matters much."""
    words = split_words(text)[:_MOST_WORDS_TRIED]
    each_left_out = [join_words(words[:at] + words[at + 1 :]) for at in range(len(words))]
    readings = model([text, *each_left_out])
    sentiment = readings[0].argmax()
    drops = readings[0, sentiment] - readings[1:, sentiment]
    if drops.max() <= _KEY_WORD_DROP:
        return None
    return words[drops.argmax()].strip('.,!?;:"“”') or None
