"""Whisper's decoding: the language, timed words, and captions of sounds."""

import itertools
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from msgspec.structs import replace

from gift.schemas.types import SAMPLE_RATE, Word
from gift.transforms.networks.catalogue import locate
from gift.transforms.networks.whisper_engine import Array, Engine, Step

if TYPE_CHECKING:
    from faster_whisper.tokenizer import Tokenizer

_GOES_ON = re.compile(r"['.,:/][A-Za-z0-9]")  # The tokenizer splits "y'all", "1,000" and "a.com" at the sign.
_OPENING, _CLOSING = "\"'“¿([{-", "\"'.。,，!！?？:：”)]}、"
_MULTILINGUAL_VOCABULARY = 51865
_WINDOW_SAMPLES = 30 * SAMPLE_RATE
_WINDOW_MEL_FRAMES = 3000
_MOST_TOKENS = 224  # Half of the decoder's positions, as in OpenAI's code.
_MOST_TOKENS_A_SECOND = 15  # More than anyone says, so only a loop is cut short.
_SPARE_TOKENS = 32
_BEAMS = 8
_CAPTION_TOKENS = 11


class Encoded(NamedTuple):
    """A window of sound, with the decoder's first step, which tells the language and whether there is speech."""

    cross_attention: Sequence[Array]
    first: Step


class Transcription(NamedTuple):
    """Words are timed from the start of the sound that was given."""

    words: list[Word]
    log_probability: float
    no_speech: float


class _Hypothesis(NamedTuple):
    log_probability: float
    tokens: list[int]


class Whisper:
    def __init__(self, name: str) -> None:
        import tokenizers
        from faster_whisper.feature_extractor import FeatureExtractor

        self._engine = Engine(name)
        self._mel = FeatureExtractor(self._engine.config.num_mel_bins)
        self._vocabulary = tokenizers.Tokenizer.from_file(str(locate(name) / "tokenizer.json"))
        self._is_multilingual = self._engine.config.vocab_size >= _MULTILINGUAL_VOCABULARY
        special = {token.content: at for at, token in self._vocabulary.get_added_tokens_decoder().items()}
        self._language_tokens = {text[2:-2]: at for text, at in special.items() if re.fullmatch(r"<\|\w{2,3}\|>", text)}
        self.languages = list(self._language_tokens) if self._is_multilingual else ["en"]

    def encode(self, samples: np.ndarray) -> Encoded:
        """Up to 30 s of sound. The result serves language, words and their times, so the encoder runs once."""
        padded = np.pad(samples, (0, max(0, _WINDOW_SAMPLES - len(samples))))
        cross_attention = self._engine.encode(self._mel(padded)[:, :_WINDOW_MEL_FRAMES])
        return Encoded(cross_attention, self._engine.step(cross_attention, [self._tokenizer("en").sot]))

    def language(self, encoded: Encoded) -> tuple[str, float]:
        scores = _log_softmax(encoded.first.logits[0, [self._language_tokens[code] for code in self.languages]])
        return self.languages[int(scores.argmax())], float(np.exp(scores.max()))

    def transcribe(self, encoded: Encoded, seconds: float, language: str) -> Transcription:
        """Greedy. Word times come from the attention of these same steps, so nothing is decoded twice."""
        from gift.transforms.networks.word_times import FRAMES_A_SECOND, token_starts

        tokenizer = self._tokenizer(language)
        prompt = [*tokenizer.sot_sequence, tokenizer.no_timestamps]
        banned = list(tokenizer.non_speech_tokens)
        banned_at_first = [*banned, *tokenizer.encode(" "), tokenizer.eot]
        most_tokens = min(_MOST_TOKENS, _SPARE_TOKENS + int(seconds * _MOST_TOKENS_A_SECOND))
        steps = self._prompted(encoded, prompt)
        alignments = [step.alignment for step in steps]
        step = steps[-1]
        tokens: list[int] = []
        scores: list[float] = []
        while len(tokens) < most_tokens:
            logits = step.logits[0, : tokenizer.eot + 1].copy()
            logits[banned if tokens else banned_at_first] = -np.inf
            scores.append(float(_log_softmax(logits).max()))
            token = int(logits.argmax())
            if token == tokenizer.eot:
                break
            tokens.append(token)
            step = self._engine.step(encoded.cross_attention, [token], step.past)
            alignments.append(step.alignment)
        frames = max(1, int(seconds * FRAMES_A_SECOND))
        starts = token_starts(np.stack(alignments)[..., :frames], len(prompt))
        words = _timed_words(tokenizer, tokens, starts, np.exp(scores))
        no_speech = float(np.exp(_log_softmax(encoded.first.logits[0])[tokenizer.no_speech]))
        return Transcription(words, float(np.mean(scores)), no_speech)

    def captions(self, encoded: Encoded) -> list[tuple[str, float]]:
        """The likeliest bracketed captions, such as "(applause)", with their probabilities, by beam search."""
        tokenizer = self._tokenizer("en")
        prompt = [*tokenizer.sot_sequence, tokenizer.no_timestamps, *tokenizer.encode(" (")]
        step = self._prompted(encoded, prompt)[-1]
        live = [_Hypothesis(0.0, [])]
        ended: list[_Hypothesis] = []
        for _ in range(_CAPTION_TOKENS):
            continued, parents = [], []
            for parent, token, score in _best_continuations(live, _log_softmax(step.logits)[:, : tokenizer.eot + 1]):
                if token == tokenizer.eot:
                    ended.append(_Hypothesis(score, live[parent].tokens))
                else:
                    continued.append(_Hypothesis(score, [*live[parent].tokens, token]))
                    parents.append(parent)
            live = continued
            if not live or len(ended) >= _BEAMS:
                break
            latest = [hypothesis.tokens[-1] for hypothesis in live]
            step = self._engine.step(encoded.cross_attention, latest, step.past[:, parents])
        candidates = ended if len(ended) >= _BEAMS else ended + live
        best = sorted(candidates, reverse=True)[:_BEAMS]
        return [(tokenizer.decode(tokens), float(np.exp(score))) for score, tokens in best]

    def _prompted(self, encoded: Encoded, prompt: list[int]) -> list[Step]:
        steps = [encoded.first]
        for token in prompt[1:]:
            steps.append(self._engine.step(encoded.cross_attention, [token], steps[-1].past))
        return steps

    def _tokenizer(self, language: str) -> "Tokenizer":
        from faster_whisper.tokenizer import Tokenizer

        return Tokenizer(self._vocabulary, self._is_multilingual, "transcribe", language)


def _timed_words(
    tokenizer: "Tokenizer", tokens: list[int], starts: np.ndarray, probabilities: np.ndarray
) -> list[Word]:
    from faster_whisper.transcribe import merge_punctuations

    texts, groups = tokenizer.split_to_word_tokens([*tokens, tokenizer.eot])
    edges = np.cumsum([0, *map(len, groups[:-1])])
    pieces = []
    for text, span in zip(texts, itertools.pairwise(edges), strict=False):
        is_closing = text.strip() in ("?", "!", ":")  # French sets a space before these.
        pieces.append({"word": text.strip() if is_closing else text, "tokens": [], "span": span})
    merge_punctuations(pieces, _OPENING, _CLOSING)
    words: list[Word] = []
    for piece in pieces:
        text, (first, last) = piece["word"].strip(), piece["span"]
        if words and _GOES_ON.match(piece["word"]):
            words[-1] = replace(words[-1], end=float(starts[last]), text=words[-1].text + text)
        elif text:
            confidence = float(probabilities[first:last].mean())
            words.append(Word(float(starts[first]), float(starts[last]), text, None, confidence))
    return words


def _best_continuations(live: Sequence[_Hypothesis], log_probabilities: np.ndarray) -> list[tuple[int, int, float]]:
    """(index in `live`, next token, total log-probability)"""
    totals = log_probabilities + [[hypothesis.log_probability] for hypothesis in live]
    best = np.sort(np.argpartition(-totals.ravel(), _BEAMS)[:_BEAMS])
    choices = [divmod(int(at), totals.shape[1]) for at in best]
    return [(parent, token, totals[parent, token]) for parent, token in choices]


def _log_softmax(logits: np.ndarray) -> np.ndarray:
    shifted = logits - logits.max(-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))
