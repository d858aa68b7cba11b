"""Fits the sentiment and word-emotion heads: `python -m fitting.words`."""

import numpy as np

from fitting import word_data
from fitting.linear_head import fit
from gift.schemas.labels import canonical_label


def word_labels(data: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    emotions = np.array([canonical_label(label) for label in data["label"]])
    return {"sentiment": data["sentiment"], "word-emotion": emotions}


def main() -> None:
    data = word_data.sentences("train")
    card = {"encoder": word_data.WORD_ENCODER, "trained_on": "MELD, training split", "licence": "GPL-3.0"}
    for name, labels in word_labels(data).items():
        fit(name, data["x"], labels, data["dialogue"], **card)


if __name__ == "__main__":
    main()
