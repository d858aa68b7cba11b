"""Clusters utterances by voice."""

import numpy as np

_ENOUGH_TO_COMPARE = 1.2  # Seconds; a shorter piece says too little about a voice to found a speaker.
_ENOUGH_FOR_A_SPEAKER = 2.5
_JOINING_SLACK = 1.4  # Times the clustering distance, within which an utterance joins its nearest speaker.


def name_speakers(vectors: np.ndarray, seconds: np.ndarray, distance: float) -> list[str | None]:
    """A name for each utterance, numbered by first appearance; None where a short one matches nobody."""
    clusters = _clusters(vectors, seconds, distance)
    centres = np.stack([seconds[members] @ vectors[members] + 1e-9 for members in clusters])
    similarities = vectors @ (centres / np.linalg.norm(centres, axis=1, keepdims=True)).T
    names_by_cluster: dict[int, str] = {}
    names: list[str | None] = []
    for row in similarities:
        if row.max() > 1 - _JOINING_SLACK * distance:
            names.append(names_by_cluster.setdefault(int(row.argmax()), f"speaker {len(names_by_cluster) + 1}"))
        else:
            names.append(None)
    return names


def _clusters(vectors: np.ndarray, seconds: np.ndarray, distance: float) -> list[np.ndarray]:
    """The indices of the utterances that found each speaker. There is always one speaker."""
    from scipy.cluster.hierarchy import fcluster, linkage

    long = np.flatnonzero(seconds >= _ENOUGH_TO_COMPARE)
    if len(long) < 2:
        return [np.array([seconds.argmax()])]
    labels = fcluster(linkage(vectors[long], "average", "cosine"), distance, "distance")
    clusters = [long[labels == label] for label in set(labels)]
    largest, *others = sorted(clusters, key=lambda members: -seconds[members].sum())
    return [largest, *(members for members in others if seconds[members].sum() >= _ENOUGH_FOR_A_SPEAKER)]
