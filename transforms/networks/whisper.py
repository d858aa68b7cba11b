"""Whisper's decoding: the language, timed words, and captions of sounds."""

import functools
import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from msgspec.structs import replace

from gift.schemas.types import SAMPLE_RATE, Word
from gift.transforms.networks.catalogue import locate
from gift.transforms.networks.whisper_engine import Engine, Memory, Step
from gift.transforms.networks.whisper_memory import WindowEncoder

if TYPE_CHECKING:
    import tokenizers
    from faster_whisper.tokenizer import Tokenizer

_GOES_ON = re.compile(r"['.,:/][A-Za-z0-9]")  # The tokenizer splits "y'all", "1,000" and "a.com" at the sign.
_OPENING, _CLOSING = "\"'“¿([{-", "\"'.。,，!！?？:：”)]}、"
_MULTILINGUAL_VOCABULARY = 51865
_MOST_TOKENS = 224  # Half of the decoder's positions, as in OpenAI's code.
_MOST_TOKENS_A_SECOND = 15  # Of text that repeats itself. Burmese takes four times as many without doing so.
_SPARE_TOKENS = 32
_RUN, _LEAST_SHARE_NEW = 8, 0.6  # Of all runs of that many tokens. Fewer may be one or two letters of some scripts.
_BEAMS = 8
_CAPTION_TOKENS = 11


class Encoded(NamedTuple):
    """Windows of sound, with the decoder's first step, which tells their languages and whether there is speech."""

    seconds: list[float]
    memory: Memory
    first: Step


class Transcription(NamedTuple):
    """Words are timed from the start of the sound that was given."""

    words: list[Word]
    log_probability: float
    no_speech: float
    is_cut: bool = False  # It ran out of tokens.
    repeats: bool = False


class _Hypothesis(NamedTuple):
    log_probability: float
    tokens: list[int]


@dataclass
class _Row:
    """A window while it is being decoded."""

    tokenizer: "Tokenizer"
    seconds: float
    no_speech: float
    tokens: list[int] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)
    alignments: list[np.ndarray] = field(default_factory=list)
    is_cut: bool = False

    @property
    def prompt(self) -> list[int]:
        return [*self.tokenizer.sot_sequence, self.tokenizer.no_timestamps]

    def advance(self, logits: np.ndarray, banned: list[int]) -> bool:
        """Takes the likeliest token. False once the text has ended."""
        is_long = len(self.tokens) >= _SPARE_TOKENS + int(self.seconds * _MOST_TOKENS_A_SECOND)
        if len(self.tokens) >= _MOST_TOKENS or (is_long and repeats_itself(self.tokens)):
            self.is_cut = True
            return False
        end = self.tokenizer.eot
        logits = logits[: end + 1].copy()
        logits[banned if self.tokens else [*banned, *self.tokenizer.encode(" "), end]] = -np.inf
        self.scores.append(float(_log_softmax(logits).max()))
        token = int(logits.argmax())
        if token != end:
            self.tokens.append(token)
        return token != end

    def transcription(self) -> Transcription:
        from gift.transforms.networks.word_times import FRAMES_A_SECOND, token_starts

        frames = max(1, int(self.seconds * FRAMES_A_SECOND))
        starts = token_starts(np.stack([scores[:, :frames] for scores in self.alignments]), len(self.prompt))
        words = _timed_words(self.tokenizer, self.tokens, starts, np.exp(self.scores))
        return Transcription(
            words, float(np.mean(self.scores)), self.no_speech, self.is_cut, repeats_itself(self.tokens)
        )


class Whisper:
    """Without `shortens`, every sound is encoded in a whole window."""

    def __init__(self, name: str, *, shortens: bool = True) -> None:
        import tokenizers

        self._engine = Engine(name)
        self._encoder = WindowEncoder(self._engine, shortens=shortens)
        self.batches = self._encoder.batches
        self._vocabulary = tokenizers.Tokenizer.from_file(str(locate(name) / "tokenizer.json"))
        self._is_multilingual = self._engine.config.vocab_size >= _MULTILINGUAL_VOCABULARY
        special = {token.content: at for at, token in self._vocabulary.get_added_tokens_decoder().items()}
        self._language_tokens = {text[2:-2]: at for text, at in special.items() if re.fullmatch(r"<\|\w{2,3}\|>", text)}
        self.languages = list(self._language_tokens) if self._is_multilingual else ["en"]
        self._tokenizer = functools.cache(functools.partial(_tokenizer_for, self._vocabulary, self._is_multilingual))

    def encode(self, sounds: Sequence[np.ndarray]) -> Encoded:
        """Each of up to 30 s. The result serves languages, words and their times, so the encoder runs once."""
        memory = self._encoder(sounds)
        first = self._engine.step(memory, [self._tokenizer("en").sot] * len(sounds))
        return Encoded([len(sound) / SAMPLE_RATE for sound in sounds], memory, first)

    def spoken_languages(self, encoded: Encoded) -> list[tuple[str, float]]:
        scores = _log_softmax(encoded.first.logits[:, [self._language_tokens[code] for code in self.languages]])
        return [(self.languages[int(own.argmax())], float(np.exp(own.max()))) for own in scores]

    def transcribe(self, encoded: Encoded, languages: Sequence[str]) -> list[Transcription]:
        """Greedy, and it uses `encoded` up. Word times come from the attention of these same steps."""
        english, memory, step = self._tokenizer("en"), encoded.memory, encoded.first
        no_speech = [float(np.exp(_log_softmax(logits)[english.no_speech])) for logits in step.logits]
        rows = list(map(_Row, map(self._tokenizer, languages), encoded.seconds, no_speech))
        banned = list(english.non_speech_tokens)
        live = rows
        for position in itertools.count(1):
            for row, alignment in zip(live, step.alignment, strict=True):
                row.alignments.append(alignment.copy())
            past = step.past
            if position < len(rows[0].prompt):
                tokens = [row.prompt[position] for row in live]
            else:
                going_on = [row.advance(logits, banned) for row, logits in zip(live, step.logits, strict=True)]
                if not any(going_on):
                    break
                if not all(going_on):
                    kept, memory = _without_ended(going_on, memory)
                    live, past = [live[at] for at in kept], past[:, kept]
                tokens = [row.tokens[-1] for row in live]
            step = self._engine.step(memory, tokens, past)
        return [row.transcription() for row in rows]

    def captions(self, encoded: Encoded) -> list[tuple[str, float]]:
        """One sound's likeliest bracketed captions, such as "(applause)", with their probabilities, by beam search."""
        tokenizer = self._tokenizer("en")
        prompt = [*tokenizer.sot_sequence, tokenizer.no_timestamps, *tokenizer.encode(" (")]
        step = encoded.first
        for token in prompt[1:]:
            step = self._engine.step(encoded.memory, [token], step.past)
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
            step = self._engine.step(encoded.memory, latest, step.past[:, parents])
        candidates = ended if len(ended) >= _BEAMS else ended + live
        best = sorted(candidates, reverse=True)[:_BEAMS]
        return [(tokenizer.decode(tokens), float(np.exp(score))) for score, tokens in best]


def repeats_itself(tokens: Sequence[int]) -> bool:
    runs = [tuple(tokens[at : at + _RUN]) for at in range(len(tokens) - _RUN + 1)]
    return len(set(runs)) < _LEAST_SHARE_NEW * len(runs)


def _tokenizer_for(vocabulary: "tokenizers.Tokenizer", is_multilingual: bool, language: str) -> "Tokenizer":
    from faster_whisper.tokenizer import Tokenizer

    return Tokenizer(vocabulary, is_multilingual, "transcribe", language)


def _without_ended(going_on: Sequence[bool], memory: Memory) -> tuple[list[int], Memory]:
    """The rows that go on, and their memory. The last of them move into the gaps, so that little is copied."""
    count = sum(going_on)
    movers = (at for at in range(count, len(going_on)) if going_on[at])
    kept = [at if going_on[at] else next(movers) for at in range(count)]
    for part in (memory.bias, *memory.keys_and_values):
        for place, row in enumerate(kept):
            if place != row:
                part[place] = part[row]
    return kept, Memory(memory.bias[:count], [part[:count] for part in memory.keys_and_values])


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
