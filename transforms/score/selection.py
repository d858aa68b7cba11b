"""Which frames are kept, given their scores. Indices are in time order."""

import numpy as np

_NEARNESS_CHARGE = 0.15


def select_frames(scores: np.ndarray, times: np.ndarray, keep: int) -> list[int]:
    """Greedily the best frame, less a charge for lying near one already kept."""
    reach = max(float(np.ptp(times)), 1e-6) / keep
    charge = np.zeros(len(scores))
    kept = []
    for _ in range(min(keep, len(scores))):
        best = int(np.argmax(scores - charge))
        kept.append(best)
        nearness = np.exp(-(((times - times[best]) / reach) ** 2))
        charge = np.maximum(charge, _NEARNESS_CHARGE * nearness)
        charge[best] = np.inf
    return sorted(kept)


def top_frames(scores: np.ndarray, keep: int) -> list[int]:
    return sorted(np.argsort(-scores, kind="stable")[:keep].tolist())
