"""Arrays that are computed once and kept between runs."""

from collections.abc import Callable, Iterator

import numpy as np
from tqdm import tqdm

from benchmarks.shared import scratch


def stored(name: str, rows: Callable[[], Iterator[dict]]) -> dict[str, np.ndarray]:
    path = scratch("features") / f"{name}.npz"
    if not path.exists():
        found = list(tqdm(rows(), desc=name, mininterval=10))
        np.savez(path, **{key: np.array([row[key] for row in found]) for key in found[0]})
    return dict(np.load(path))
