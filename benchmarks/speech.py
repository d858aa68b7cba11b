"""Word error rates, on read speech and on conversation: `python -m benchmarks.speech [DATASET...]`.

With datasets, it scores the MUStARD lines in each, and transcribes nothing.
"""

import csv
import sys
from pathlib import Path

import jiwer
from transformers.models.whisper.english_normalizer import EnglishTextNormalizer

import gift
from benchmarks import footage
from benchmarks.shared import print_table
from gift.pipelines.settings import Settings
from gift.transforms.transcribe.stage import Transcribe
from tests.shared_data import MEDIA


def references():
    with open(MEDIA / "speech.csv") as file:
        return {MEDIA / "speech" / row["audio"]: row["transcript"] for row in csv.DictReader(file)}


def sitcom_lines():
    """BBT's are for tuning."""
    with open(MEDIA / "mustard.csv") as file:
        return {MEDIA / "mustard" / row["video"]: row["text"] for row in csv.DictReader(file) if row["show"] != "BBT"}


def telephone_call():
    lines = (MEDIA / "conversation" / "sample.stm").read_text().splitlines()
    return {MEDIA / "conversation" / "sample.wav": " ".join(line.split(maxsplit=5)[5] for line in lines)}


def word_error_rate(truths, heard):
    normalise = EnglishTextNormalizer({})
    return jiwer.wer([normalise(text) for text in truths], [normalise(text) for text in heard])


def words_of(path):
    return footage.whole_clip(path, Transcribe(Settings().transcribe)).transcript.words


def row(name, truths, words):
    heard = [" ".join(word.text for word in words(path)) for path in truths]
    count = sum(len(text.split()) for text in truths.values())
    return {"speech": name, "words": count, "word error rate": f"{word_error_rate(truths.values(), heard):.1%}"}


def dataset_row(location):
    words = {Path(clip.source_uri).name: clip.words for clip in gift.Dataset(location).clips()}
    truths = {path: text for path, text in sitcom_lines().items() if path.name in words}
    return row(f"{len(truths)} lines in {location}", truths, lambda path: words[path.name])


if __name__ == "__main__":
    sets = {"read passages": references, "a telephone call": telephone_call, "sitcom lines": sitcom_lines}
    print_table([*map(dataset_row, sys.argv[1:])] or [row(name, truths(), words_of) for name, truths in sets.items()])
