"""Fits the heads for vocal emotion and arousal: `python -m fitting.voices`."""

import zlib
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax
from sklearn.linear_model import LogisticRegression

from fitting.linear_head import HEADS
from fitting.voice_corpora import EVERYDAY, FITTING_SHOW, FOLDS, HELD_OUT, MUSTARD, RECORDINGS, Labels
from fitting.voice_data import Example, examples
from gift.schemas.labels import Emotion, VoiceLabel
from gift.transforms.perceive.head import Head, HeadCard
from gift.transforms.perceive.voice_readers import SHARED_ENCODER, line_features

_INVERSE_STRENGTH = 0.001
_EVERYDAY_WEIGHT = 0.2  # Against 1 for all the labelled speech.
_SMALL_CELL = 30  # A corpus's examples of a class weigh alike in sum, unless they are about this few.
_FAMILIAR_PERCENTILE = 75
_LEAST_RATED_ANIMATED, _MOST_RATED_SUBDUED = 7, 5
_AROUSAL = {
    **dict.fromkeys((Emotion.ANGRY, Emotion.HAPPY, Emotion.FEARFUL, Emotion.SURPRISED), VoiceLabel.ANIMATED.value),
    **dict.fromkeys((Emotion.SAD, Emotion.NEUTRAL), VoiceLabel.SUBDUED.value),
}
_TRAINED_ON = "RAVDESS, actors 1-12; EmoDB; URDU; MUStARD's BBT lines; unlabelled lectures and interviews"
_LICENCE = "RAVDESS: CC BY-NC-SA 4.0; the rest: research use"


def arousal(labels: Labels) -> str:
    """By the corpus's rating, or else by the emotion. Empty where it is middling."""
    if np.isnan(labels.rated_arousal):
        return _AROUSAL.get(labels.emotion, "")
    if labels.rated_arousal >= _LEAST_RATED_ANIMATED:
        return VoiceLabel.ANIMATED.value
    return VoiceLabel.SUBDUED.value if labels.rated_arousal <= _MOST_RATED_SUBDUED else ""


class Task(NamedTuple):
    truth: Callable[[Labels], str]
    precision: float  # The threshold is the lowest at which this share of claims is right, for new speakers.


TASKS = {"voice": Task(lambda labels: labels.emotion, 0.84), "arousal": Task(arousal, 0.95)}


def all_examples() -> list[Example]:
    return [example for corpus in RECORDINGS for example in examples(corpus)]


def is_for_fitting(labels: Labels) -> bool:
    return labels.fold == FITTING_SHOW if labels.corpus == MUSTARD else labels.fold != HELD_OUT


def fit(task: Task, given: Sequence[Example]) -> Head:
    used = [example for example in given if task.truth(example.labels) or example.labels.corpus == EVERYDAY]
    x = np.stack([line_features(example.states) for example in used])
    truths = np.array([task.truth(example.labels) for example in used])
    labelled, classes = truths != "", np.unique(truths[truths != ""])
    mean, spread = x.mean(0), x.std(0) + 1e-6
    z, weights = (x - mean) / spread, _weights([example.labels.corpus for example in used], truths)

    folds, logits = np.array([_fold(example.labels) for example in used]), np.zeros((len(z), len(classes)))
    for fold in range(FOLDS):
        weight, bias = _regression(z[folds != fold], truths[folds != fold], weights[folds != fold], classes)
        logits[folds == fold] = z[folds == fold] @ weight + bias
    answers = np.searchsorted(classes, truths[labelled])
    scale, threshold = _calibration(logits[labelled], answers, weights[labelled], task.precision)

    weight, bias = _regression(z, truths, weights, classes)
    weight = scale * weight / spread[:, None]
    familiar = round(float(np.percentile((z**2).mean(1), _FAMILIAR_PERCENTILE)), 3)
    card = HeadCard(SHARED_ENCODER, classes.tolist(), threshold, familiar, _TRAINED_ON, _LICENCE)
    return Head(card, weight, scale * bias - mean @ weight, mean, spread)


def counts_of(keys: Sequence[Hashable]) -> np.ndarray:
    """For each key, how often it occurs."""
    counts = Counter(keys)
    return np.array([counts[key] for key in keys])


def _weights(corpora: Sequence[str], truths: np.ndarray) -> np.ndarray:
    """Classes weigh alike, and so do the corpora within a class."""
    weights, labelled = 1 / (counts_of(list(zip(corpora, truths, strict=True))) + _SMALL_CELL), truths != ""
    classes = np.unique(truths[labelled])
    for label in classes:
        weights[truths == label] *= labelled.sum() / len(classes) / weights[truths == label].sum()
    weights[~labelled] *= _EVERYDAY_WEIGHT * labelled.sum() / weights[~labelled].sum()
    return weights


def _fold(labels: Labels) -> int:
    return zlib.crc32(labels.speaker.encode()) % FOLDS if labels.corpus == MUSTARD else int(labels.fold)


def _regression(
    z: np.ndarray, truths: np.ndarray, weights: np.ndarray, classes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """An example without a label counts for every class alike, which teaches doubt about rooms and microphones."""
    rows, answers, row_weights = [], [], []
    for label in classes:
        own = np.flatnonzero((truths == label) | (truths == ""))
        rows += own.tolist()
        answers += [label] * len(own)
        row_weights += np.where(truths[own] == "", weights[own] / len(classes), weights[own]).tolist()
    model = LogisticRegression(C=_INVERSE_STRENGTH, max_iter=300, tol=1e-3).fit(z[rows], answers, row_weights)
    if len(classes) == 2:  # Then there is one column, of log odds.
        return model.coef_.T * [-0.5, 0.5], model.intercept_ * [-0.5, 0.5]
    return model.coef_.T, model.intercept_


def _calibration(logits: np.ndarray, answers: np.ndarray, weights: np.ndarray, precision: float) -> tuple[float, float]:
    """The factor on the logits, and the threshold."""

    def loss(scale: float) -> float:
        return -np.average(log_softmax(logits * scale, 1)[np.arange(len(answers)), answers], weights=weights)

    scale = float(minimize_scalar(loss, bounds=(0.1, 10)).x)
    confidence, right = softmax(logits * scale, 1).max(1), logits.argmax(1) == answers
    order = np.argsort(-confidence)
    enough = np.flatnonzero(np.cumsum((weights * right)[order]) >= precision * np.cumsum(weights[order]))
    return scale, round(float(confidence[order[enough.max()]]), 3) if len(enough) else 1.0


def main() -> None:
    fitting = [example for example in all_examples() if is_for_fitting(example.labels)]
    for name, task in TASKS.items():
        head = fit(task, fitting)
        head.save(HEADS / name)
        print(f"{name}: threshold {head.card.threshold}")


if __name__ == "__main__":
    main()
