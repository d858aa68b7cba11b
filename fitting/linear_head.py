"""Fits a linear head. Every choice is made by cross-validation on the fitting data alone."""

from pathlib import Path

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from gift.transforms.perceive.head import Head, HeadCard

HEADS = Path(__file__).resolve().parents[1] / "transforms" / "perceive" / "heads"
PRECISION = 0.84  # Above the 80% that is promised, because new people score lower than cross-validation does.
_INVERSE_STRENGTHS = (0.001, 0.003, 0.01, 0.03)
_FOLDS = 4
_FAMILIAR_PERCENTILE = 75


def threshold_for(confidence: np.ndarray, right: np.ndarray, precision: float) -> float:
    """The lowest confidence at which the claims kept are right often enough."""
    order = np.argsort(-confidence)
    enough = np.flatnonzero(np.cumsum(right[order]) / np.arange(1, len(order) + 1) >= precision)
    return round(float(confidence[order[enough.max()]]), 3) if len(enough) else 1.0


def fit(name: str, x: np.ndarray, labels: np.ndarray, groups: np.ndarray, **card: str) -> None:
    classes, y = np.unique(labels, return_inverse=True)
    mean, spread = x.mean(0), x.std(0) + 1e-6
    z = ((x - mean) / spread).astype(np.float32)
    trials = []
    for inverse_strength in _INVERSE_STRENGTHS:
        model = LogisticRegression(C=inverse_strength, max_iter=300)
        logits = cross_val_predict(model, z, y, groups=groups, cv=GroupKFold(_FOLDS), method="decision_function")
        best = minimize_scalar(
            lambda scale, logits=logits: -log_softmax(logits * scale, 1)[np.arange(len(y)), y].mean(), bounds=(0.1, 10)
        )
        trials.append((best.fun, best.x, logits, model))
    _, scale, logits, model = min(trials, key=lambda trial: trial[0])
    confidence, right = softmax(logits * scale, 1).max(1), logits.argmax(1) == y
    threshold = threshold_for(confidence, right, PRECISION)
    model.fit(z, y)
    weight = model.coef_.T / spread[:, None] * scale
    familiar = round(float(np.percentile((z**2).mean(1), _FAMILIAR_PERCENTILE)), 3)
    head_card = HeadCard(labels=classes.tolist(), threshold=threshold, familiar_within=familiar, **card)
    Head(head_card, weight, model.intercept_ * scale - mean @ weight, mean, spread).save(HEADS / name)
    coverage = (confidence >= threshold).mean()
    print(f"{name}: C {model.C}, accuracy {right.mean():.3f}, threshold {threshold}, coverage {coverage:.3f}")
