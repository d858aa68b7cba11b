"""Labelled sentences."""

import csv
from collections.abc import Iterator

import numpy as np

from fitting.stored import stored
from tests.shared_data import FORMATS

WORD_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def sentences(part: str) -> dict[str, np.ndarray]:
    def rows() -> Iterator[dict]:
        from gift.transforms.networks.sentence_encoder import SentenceEncoder

        with open(FORMATS / "meld" / f"{part}_sent_emo.csv", encoding="utf-8") as file:
            lines = sorted(csv.DictReader(file), key=lambda line: len(line["Utterance"]))
        vectors = SentenceEncoder(WORD_ENCODER)([line["Utterance"] for line in lines])
        for line, x in zip(lines, vectors, strict=True):
            yield {
                "x": x,
                "text": line["Utterance"],
                "label": line["Emotion"],
                "sentiment": line["Sentiment"],
                "dialogue": int(line["Dialogue_ID"]),
            }

    return stored(f"sentences-{part}", rows)
