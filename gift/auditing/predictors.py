"""Predictors that never see the video. Each scores every option of every question."""

from collections.abc import Sequence

import numpy as np

from gift.auditing.items import Item
from gift.transforms.wording.terms import stems

Scores = list[np.ndarray]
_FOLDS = 5


def longest_option(items: Sequence[Item]) -> Scores:
    return [np.array([len(option) for option in item.options or ()]) for item in items]


def question_overlap(items: Sequence[Item]) -> Scores:
    return [np.array([len(stems(option) & stems(item.question)) for option in item.options or ()]) for item in items]


def text_model(items: Sequence[Item], training: Sequence[Item]) -> Scores | None:
    """Logistic regression on the options' word 1- and 2-grams: fitted on `training`, or else cross-validated."""
    if training:
        return _fit_and_score(training, items)
    from sklearn.model_selection import GroupKFold

    groups = [item.group or item.video or item.question for item in items]
    if len(set(groups)) < 2:
        return None
    scores: dict[int, np.ndarray] = {}
    for fitting, testing in GroupKFold(min(_FOLDS, len(set(groups)))).split(groups, groups=groups):
        scores.update(
            zip(testing, _fit_and_score([items[i] for i in fitting], [items[i] for i in testing]), strict=True)
        )
    return [scores[at] for at in range(len(items))]


def language_model(items: Sequence[Item], name: str) -> Scores:
    """Each option's likelihood as an answer to the question."""
    from tqdm import tqdm

    from gift.transforms.networks.language_model import LanguageModel

    model = LanguageModel(name)
    shown = tqdm(items, "language model", leave=False, disable=None)
    return [np.array(model.log_likelihoods(item.question, item.options or ())) for item in shown]


def credit(scores: np.ndarray, item: Item) -> float:
    """1 for the right option; a tie earns what guessing among the tied would."""
    best = np.isclose(scores, scores.max(), rtol=0, atol=1e-9)
    return float(best[item.answer_index] / best.sum())


def _fit_and_score(fitting: Sequence[Item], testing: Sequence[Item]) -> Scores:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    # Punctuation and capitals count: people and machines that write wrong options differ in both.
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, lowercase=False, token_pattern=r"\w+|[^\w\s]")
    model = make_pipeline(words, LogisticRegression(C=3, max_iter=1000))
    texts = [f"^ {option} $" for item in fitting for option in item.options or ()]
    model.fit(texts, [at == item.answer_index for item in fitting for at in range(len(item.options or ()))])
    flat = model.decision_function([f"^ {option} $" for item in testing for option in item.options or ()])
    return np.split(flat, np.cumsum([len(item.options or ()) for item in testing])[:-1])
