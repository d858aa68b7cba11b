"""When each of Whisper's tokens begins, from its decoder's attention on the sound."""

import numpy as np
from scipy.ndimage import median_filter
from scipy.special import softmax

FRAMES_A_SECOND = 50
_MEDIAN_FRAMES = 7


def token_starts(scores: np.ndarray, prompt_length: int) -> np.ndarray:
    """[steps, heads, frames] attention scores -> seconds, for each step from the prompt's last on."""
    weights = softmax(scores, -1)
    weights = (weights - weights.mean(0)) / (weights.std(0) + 1e-12)
    fit = median_filter(weights[prompt_length - 1 :], (1, 1, _MEDIAN_FRAMES), mode="mirror").mean(1)
    return _entries(-fit.astype(np.float64)) / FRAMES_A_SECOND


def _entries(costs: np.ndarray) -> np.ndarray:
    """Dynamic time warping: the column at which the cheapest path from corner to corner enters each row."""
    columns, best = np.arange(costs.shape[1]), np.cumsum(costs[0])
    entered, came_from = [], []
    for row in costs[1:]:
        diagonal = np.concatenate([[np.inf], best[:-1]])
        running = np.cumsum(row)
        # Entering at a column and moving right costs a difference of running sums, so a row needs no inner loop.
        entering = np.minimum(diagonal, best) + row - running
        cheapest = np.minimum.accumulate(entering)
        entered.append(np.maximum.accumulate(np.where(entering == cheapest, columns, 0)))
        came_from.append(columns - (diagonal < best))
        best = running + cheapest
    entries, column = [], columns[-1]
    for entry, origin in zip(reversed(entered), reversed(came_from), strict=True):
        entries.append(entry[column])
        column = origin[entry[column]]
    return np.array([0, *reversed(entries)])
