"""A logistic regression on each frame's measures, fitted on the tuning strips."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.behaviour.other_ways.faces import Face
from benchmarks.behaviour.scoring import tracks_on
from benchmarks.behaviour.truth import Act, Truth

Labelled = Sequence[tuple[Truth, list[Face]]]
_FOLDS = 6


def probabilities(
    act: Act, measure: Callable[[Face], np.ndarray], tuning: Labelled, held_out: Labelled
) -> Mapping[Face, np.ndarray]:
    """A tuning video's come from a fit without it."""
    measured = {face: np.nan_to_num(measure(face)) for _, faces in (*tuning, *held_out) for face in faces}
    labels = {face: _labels(act, truth, face, faces) for truth, faces in tuning for face in faces}
    found = {}
    for part in (*(tuning[fold::_FOLDS] for fold in range(_FOLDS)), held_out):
        unseen = [face for _, faces in part for face in faces]
        seen = [face for face in labels if face not in unseen]
        rows, truths = (np.concatenate([of[face] for face in seen]) for of in (measured, labels))
        model = make_pipeline(StandardScaler(), LogisticRegression(C=0.1, class_weight="balanced", max_iter=500))
        model.fit(rows[np.isfinite(truths)], truths[np.isfinite(truths)])
        found |= {face: model.predict_proba(measured[face])[:, 1] for face in unseen}
    return found


def _labels(act: Act, truth: Truth, face: Face, faces: Sequence[Face]) -> np.ndarray:
    """NaN outside the strips, and under a doubtful label."""
    times = face.head.times
    labels = np.full(len(times), np.nan)
    for strip in truth.strips:
        if face.track in tracks_on(strip, [other.track for other in faces]):
            labels[(times >= strip.start) & (times < strip.end)] = 0
            for event in (event for event in strip.events if event.act == act):
                labels[(times >= event.start) & (times < event.end)] = 1 if event.is_sure else np.nan
    return labels
