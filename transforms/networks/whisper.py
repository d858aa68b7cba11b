"""Whisper's decoding: the language, timed words, and captions of sounds."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from gift.schemas.types import SAMPLE_RATE, Word
from gift.transforms.networks.catalogue import locate
from gift.transforms.networks.whisper_engine import Engine, Step

_OPENING, _CLOSING = "\"'“¿([{-", "\"'.。,，!！?？:：”)]}、"
_MULTILINGUAL_VOCABULARY = 51865
_CAPTIONS, _CAPTION_TOKENS = 8, 11


class Encoded(NamedTuple):
    """A window of sound, with the decoder's first step, which tells the language and whether there is speech."""

    sound: Sequence[Any]
    first: Step


class Heard(NamedTuple):
    """Words are timed from the start of the sound that was given."""

    words: list[Word]
    log_probability: float
    no_speech: float


class Whisper:
    def __init__(self, name: str) -> None:
        import tokenizers
        from faster_whisper.feature_extractor import FeatureExtractor

        self._engine = Engine(name)
        self._mel = FeatureExtractor(self._engine.config["num_mel_bins"])
        self._vocabulary = tokenizers.Tokenizer.from_file(str(locate(name) / "tokenizer.json"))
        self._is_multilingual = self._engine.config["vocab_size"] >= _MULTILINGUAL_VOCABULARY
        special = {token.content: at for at, token in self._vocabulary.get_added_tokens_decoder().items()}
        self._language_tokens = {text[2:-2]: at for text, at in special.items() if re.fullmatch(r"<\|\w{2,3}\|>", text)}
        self.languages = list(self._language_tokens) if self._is_multilingual else ["en"]

    def encode(self, samples: np.ndarray) -> Encoded:
        """Up to 30 s of sound. The result serves language, words and their times, so the encoder runs once."""
        padded = np.pad(samples, (0, max(0, 30 * SAMPLE_RATE - len(samples))))
        sound = self._engine.hear(self._mel(padded)[:, :3000])
        return Encoded(sound, self._engine.step(sound, [self._tokenizer("en").sot]))

    def language(self, encoded: Encoded) -> tuple[str, float]:
        scores = _log_softmax(encoded.first.logits[0, [self._language_tokens[code] for code in self.languages]])
        return self.languages[int(scores.argmax())], float(np.exp(scores.max()))

    def transcribe(self, encoded: Encoded, seconds: float, language: str) -> Heard:
        """Greedy. Word times come from the attention of these same steps, so nothing is decoded twice."""
        from gift.transforms.networks.word_times import FRAMES_A_SECOND, token_starts

        tokenizer = self._tokenizer(language)
        prompt, end = [*tokenizer.sot_sequence, tokenizer.no_timestamps], tokenizer.eot
        banned = list(tokenizer.non_speech_tokens)
        steps = self._prompted(encoded, prompt)
        step, timings = steps[-1], [step.timing for step in steps]
        tokens: list[int] = []
        scores: list[float] = []
        while len(tokens) < min(224, 32 + int(seconds * 15)):
            logits = step.logits[0, : end + 1].copy()
            logits[banned if tokens else [*banned, *tokenizer.encode(" "), end]] = -np.inf
            scores.append(float(_log_softmax(logits).max()))
            if (token := int(logits.argmax())) == end:
                break
            tokens.append(token)
            step = self._engine.step(encoded.sound, [token], step.past)
            timings.append(step.timing)
        starts = token_starts(np.stack(timings)[..., : max(1, int(seconds * FRAMES_A_SECOND))], len(prompt))
        no_speech = float(np.exp(_log_softmax(encoded.first.logits[0])[tokenizer.no_speech]))
        return Heard(_timed_words(tokenizer, tokens, starts, np.exp(scores)), float(np.mean(scores)), no_speech)

    def captions(self, encoded: Encoded) -> list[tuple[str, float]]:
        """The likeliest bracketed captions, such as "(applause)", with their probabilities, by beam search."""
        tokenizer = self._tokenizer("en")
        step = self._prompted(encoded, [*tokenizer.sot_sequence, tokenizer.no_timestamps, *tokenizer.encode(" (")])[-1]
        live: list[tuple[float, list[int]]] = [(0.0, [])]
        ended: list[tuple[float, list[int]]] = []
        for _ in range(_CAPTION_TOKENS):
            totals = _log_softmax(step.logits)[:, : tokenizer.eot + 1] + [[score] for score, _ in live]
            best = np.argpartition(-totals.ravel(), _CAPTIONS)[:_CAPTIONS]
            choices = [divmod(int(at), totals.shape[1]) for at in np.sort(best)]
            ended += [(totals[beam, token], live[beam][1]) for beam, token in choices if token == tokenizer.eot]
            choices = [(beam, token) for beam, token in choices if token != tokenizer.eot]
            live = [(totals[beam, token], [*live[beam][1], token]) for beam, token in choices]
            if not live or len(ended) >= _CAPTIONS:
                break
            beams, tokens = map(list, zip(*choices, strict=True))
            step = self._engine.step(encoded.sound, tokens, step.past[:, beams])
        kept = sorted(ended if len(ended) >= _CAPTIONS else ended + live, reverse=True)[:_CAPTIONS]
        return [(tokenizer.decode(tokens), float(np.exp(score))) for score, tokens in kept]

    def _prompted(self, encoded: Encoded, prompt: list[int]) -> list[Step]:
        steps = [encoded.first]
        for token in prompt[1:]:
            steps.append(self._engine.step(encoded.sound, [token], steps[-1].past))
        return steps

    def _tokenizer(self, language: str) -> Any:
        from faster_whisper.tokenizer import Tokenizer

        return Tokenizer(self._vocabulary, self._is_multilingual, "transcribe", language)


def _timed_words(tokenizer: Any, tokens: list[int], starts: np.ndarray, probabilities: np.ndarray) -> list[Word]:
    from faster_whisper.transcribe import merge_punctuations

    texts, groups = tokenizer.split_to_word_tokens([*tokens, tokenizer.eot])
    edges = np.cumsum([0, *map(len, groups[:-1])])
    timed = [
        # French sets a space before some closing signs.
        {"word": text.strip() if text.strip() in ("?", "!", ":") else text, "tokens": [], "span": span}
        for text, span in zip(texts, zip(edges, edges[1:], strict=False), strict=False)
    ]
    merge_punctuations(timed, _OPENING, _CLOSING)
    return [
        Word(float(starts[first]), float(starts[last]), text, None, float(probabilities[first:last].mean()))
        for text, (first, last) in ((word["word"].strip(), word["span"]) for word in timed)
        if text
    ]


def _log_softmax(logits: np.ndarray) -> np.ndarray:
    shifted = logits - logits.max(-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))
