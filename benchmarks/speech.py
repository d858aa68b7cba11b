"""Word error rate on read speech, and how often a word goes to the right speaker."""

import csv
import itertools

import jiwer
from transformers.models.whisper.english_normalizer import EnglishTextNormalizer

from benchmarks import footage
from benchmarks.shared import print_table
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


def speaker_row(name, turns_file):
    rows = (line.split() for line in (MEDIA / "conversation" / turns_file).read_text().splitlines())
    turns = [(float(row[3]), float(row[3]) + float(row[4]), row[7]) for row in rows if row[1] == name]
    pairs = []
    for word in words_of(MEDIA / "conversation" / f"{name}.wav"):
        truth = {who for start, end, who in turns if start <= (word.start + word.end) / 2 <= end}
        pairs += [(word.speaker, who) for who in truth if len(truth) == 1]
    found, real = sorted({mine for mine, _ in pairs if mine}), sorted({who for _, who in pairs})
    pairings = (dict(zip(found, order, strict=False)) for order in itertools.permutations([*real, None, None]))
    right = max(sum(pairing.get(mine) == who for mine, who in pairs) for pairing in pairings)
    return {
        "recording": name,
        "speakers": len(real),
        "found": len(found),
        "words": len(pairs),
        "to the right speaker": right / len(pairs),
    }


if __name__ == "__main__":
    truths = references()
    heard = [" ".join(word.text for word in words_of(path)) for path in truths]
    print(f"Word error rate on {len(truths)} passages: {word_error_rate(truths.values(), heard):.1%}")
    print_table(
        [speaker_row(*pair) for pair in (("dev00", "dev.rttm"), ("dev01", "dev.rttm"), ("sample", "sample.rttm"))]
    )
