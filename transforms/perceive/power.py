"""The power of a sound over time."""

import numpy as np


def power_by_step(samples: np.ndarray, step: int) -> np.ndarray:
    """The mean square of each whole run of `step` samples."""
    return np.square(samples[: len(samples) // step * step]).reshape(-1, step).mean(1)
