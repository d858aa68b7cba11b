"""Whisper on CTranslate2: 8 bits on a CPU, half precision on a GPU."""

import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gift.schemas.errors import SetupError
from gift.schemas.identity import digest
from gift.schemas.types import SAMPLE_RATE, Word
from gift.transforms.models.cache import cached_folder
from gift.transforms.models.device import device, threads
from gift.transforms.models.hub import locate, revision

_OPENING, _CLOSING = "\"'“¿([{-", "\"'.。,，!！?？:：”)]}、"


class Heard(NamedTuple):
    """Words are timed from the start of the sound that was given."""

    words: list[Word]
    log_probability: float
    no_speech: float


class Whisper:
    def __init__(self, name: str) -> None:
        from faster_whisper import WhisperModel

        precision = "int8" if device() == "cpu" else "float16"
        self._model = WhisperModel(str(_converted(name)), device(), compute_type=precision, cpu_threads=threads())
        self.languages: list[str] = self._model.supported_languages

    def encode(self, samples: np.ndarray) -> Any:
        """Up to 30 s of sound. The result serves language, words and their times, so the encoder runs once."""
        padded = np.pad(samples, (0, max(0, 30 * SAMPLE_RATE - len(samples))))
        return self._model.encode(self._model.feature_extractor(padded)[:, :3000])

    def language(self, encoded: Any) -> tuple[str, float]:
        if not self._model.model.is_multilingual:
            return "en", 1.0
        token, probability = self._model.model.detect_language(encoded)[0][0]
        return token[2:-2], probability

    def transcribe(self, encoded: Any, seconds: float, language: str) -> Heard:
        from faster_whisper.tokenizer import Tokenizer
        from faster_whisper.transcribe import get_suppressed_tokens, merge_punctuations

        engine = self._model.model
        tokenizer = Tokenizer(self._model.hf_tokenizer, engine.is_multilingual, "transcribe", language)
        (result,) = engine.generate(
            encoded,
            [[*tokenizer.sot_sequence, tokenizer.no_timestamps]],
            beam_size=1,
            max_length=min(448, 64 + int(seconds * 30)),
            return_scores=True,
            return_no_speech_prob=True,
            suppress_tokens=get_suppressed_tokens(tokenizer, [-1]),
        )
        tokens = [token for token in result.sequences_ids[0] if token < tokenizer.eot]
        timed = (
            self._model.find_alignment(tokenizer, [tokens], encoded, max(2, int(seconds * 100)))[0] if tokens else []
        )
        for word in timed:  # French sets a space before some closing signs.
            word["word"] = word["word"].strip() if word["word"].strip() in ("?", "!", ":") else word["word"]
        merge_punctuations(timed, _OPENING, _CLOSING)
        words = [
            Word(float(word["start"]), float(word["end"]), word["word"].strip(), None, float(word["probability"]))
            for word in timed
            if word["word"].strip()
        ]
        return Heard(words, result.scores[0], result.no_speech_prob)

    def captions(self, encoded: Any) -> list[tuple[str, float]]:
        """The likeliest bracketed captions, such as "(applause)", with their probabilities."""
        from faster_whisper.tokenizer import Tokenizer

        tokenizer = Tokenizer(self._model.hf_tokenizer, self._model.model.is_multilingual, "transcribe", "en")
        prompt = [*tokenizer.sot_sequence, tokenizer.no_timestamps, *tokenizer.encode(" (")]
        options = {"beam_size": 8, "num_hypotheses": 8, "length_penalty": 0, "max_length": 22, "suppress_tokens": []}
        (result,) = self._model.model.generate(encoded, [prompt], return_scores=True, **options)
        texts = [tokenizer.decode(tokens) for tokens in result.sequences_ids]
        return list(zip(texts, np.exp(result.scores).tolist(), strict=True))


def _converted(name: str) -> Path:
    source = locate(name)
    if (source / "model.bin").exists():
        return source

    def fill(folder: Path) -> None:
        # In a process of its own, so that the conversion's memory goes back to the system.
        command = [sys.executable, "-m", "ctranslate2.converters.transformers", "--model", str(source), "--force"]
        done = subprocess.run([*command, "--output_dir", folder, "--quantization", "float16"], capture_output=True)
        if done.returncode or not (source / "tokenizer.json").exists():
            cause = (done.stderr.decode(errors="replace").strip() or "it has no tokenizer.json").splitlines()[-1]
            raise SetupError(f"Could not convert {name} as a Whisper model: {cause}")
        for file in ("tokenizer.json", "preprocessor_config.json"):
            shutil.copyfile(source / file, folder / file)

    return cached_folder(f"whisper/{digest(revision(name))}", fill)
