"""Word error rate on read speech."""

import csv

import jiwer
from transformers.models.whisper.english_normalizer import EnglishTextNormalizer

from benchmarks import footage
from gift.pipelines.settings import Settings
from gift.transforms.transcribe.stage import Transcribe
from tests.shared_data import MEDIA


def references():
    with open(MEDIA / "speech.csv") as file:
        return {MEDIA / "speech" / row["audio"]: row["transcript"] for row in csv.DictReader(file)}


def word_error_rate(truths, heard):
    normalise = EnglishTextNormalizer({})
    return jiwer.wer([normalise(text) for text in truths], [normalise(text) for text in heard])


def words_of(path):
    return footage.whole_clip(path, Transcribe(Settings().transcribe)).transcript.words


if __name__ == "__main__":
    truths = references()
    heard = [" ".join(word.text for word in words_of(path)) for path in truths]
    print(f"Word error rate on {len(truths)} passages: {word_error_rate(truths.values(), heard):.1%}")
