"""Other ways to fit vocal emotion, each corpus left out in turn: `python -m benchmarks.perception.voice_ways`."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
from sklearn.decomposition import KernelPCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.perception.voices import IN_EVERY_CORPUS, outcomes, right_among_surest, row
from benchmarks.shared import print_table
from fitting.voice_corpora import CORPORA
from fitting.voice_data import Example
from fitting.voices import TASKS, all_examples, fit, is_for_fitting
from gift.transforms.perceive.voice_readers import line_features

_KERNEL_COMPONENTS = 256

Examples = Sequence[Example]
Way = Callable[[Examples, Examples], tuple[Examples, Examples]]  # Changes what is fitted on, and what is tested.


def _features(examples: Examples) -> np.ndarray:
    return np.stack([line_features(example.states) for example in examples])


def _with_features(examples: Examples, features: Sequence[np.ndarray] | np.ndarray) -> Examples:
    return [example._replace(states=own[None]) for example, own in zip(examples, features, strict=True)]


def _less_the_speakers_mean(examples: Examples) -> Examples:
    features, rows = _features(examples), defaultdict(list)
    for at, example in enumerate(examples):
        rows[example.labels.corpus, example.labels.speaker, example.is_roughened].append(at)
    for own in rows.values():
        features[own] -= features[own].mean(0)
    return _with_features(examples, features)


def _with_spread(examples: Examples) -> Examples:
    spreads = [example.states.std(0, dtype=np.float32).ravel() for example in examples]
    return _with_features(examples, np.hstack([_features(examples), spreads]))


def _through_a_kernel(fitting: Examples, tested: Examples) -> tuple[Examples, Examples]:
    components = KernelPCA(_KERNEL_COMPONENTS, kernel="rbf", eigen_solver="randomized", random_state=0)
    kernel = make_pipeline(StandardScaler(), components)
    fitted = kernel.fit_transform(_features(fitting))
    return _with_features(fitting, fitted), _with_features(tested, kernel.transform(_features(tested)))


def _four_emotions(fitting: Examples, tested: Examples) -> tuple[Examples, Examples]:
    """The other emotions are still tested, and so every claim on them is wrong."""
    return [example for example in fitting if example.labels.emotion in (*IN_EVERY_CORPUS, "")], tested


_WAYS: dict[str, Way] = {
    "each speaker's mean taken out": lambda *both: tuple(map(_less_the_speakers_mean, both)),
    "the states' spread over the line too": lambda *both: tuple(map(_with_spread, both)),
    "a Gaussian kernel": _through_a_kernel,
    "only the four emotions that every corpus has": _four_emotions,
}


def _way_row(name: str, way: Way, examples: Examples) -> dict[str, object]:
    task, found = TASKS["voice"], {}
    for corpus in CORPORA:
        fitting, tested = way(
            [own for own in examples if own.labels.corpus != corpus and is_for_fitting(own.labels)],
            [own for own in examples if own.labels.corpus == corpus and not own.is_roughened],
        )
        found[corpus] = outcomes(fit(task, fitting), task, tested)
    return row(name, *found.values()) | {corpus: f"{right_among_surest(own):.1%}" for corpus, own in found.items()}


def main() -> None:
    examples = all_examples()
    print_table([_way_row(name, way, examples) for name, way in _WAYS.items()])


if __name__ == "__main__":
    main()
