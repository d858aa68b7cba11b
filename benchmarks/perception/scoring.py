"""How often a classifier is right, and how well it knows."""

import numpy as np

from fitting.linear_head import HEADS
from gift.runtime.statistics import proportion
from gift.transforms.perceive.head import Head


def calibration_error(confidence, right):
    bins = np.minimum((confidence * 10).astype(int), 9)
    return float(sum(abs((confidence - right)[bins == at].sum()) for at in range(10)) / len(right))


def head_row(name, head_name, x, labels):
    """A case with NaN features is one that perception abstains on; it counts against coverage."""
    head, seen = Head.load(HEADS / head_name), ~np.isnan(x[:, 0])
    probabilities = head(x[seen])
    guesses, confidence = np.array(head.card.labels)[probabilities.argmax(1)], probabilities.max(1)
    right, claimed = guesses == labels[seen], confidence >= head.card.threshold
    ranked = right[np.argsort(-confidence)]
    return {
        "perceiver and data": name,
        "cases": len(x),
        "accuracy": f"{right.mean():.1%}",
        "claims right": str(proportion(right[claimed].sum(), int(claimed.sum()))),
        "coverage": f"{claimed.sum() / len(x):.1%}",
        "right at 25/50/75% coverage": " / ".join(
            f"{ranked[: int(share * len(x))].mean():.0%}" for share in (0.25, 0.5, 0.75)
        ),
        "calibration error": calibration_error(confidence, right),
    }
