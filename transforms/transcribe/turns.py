"""Groups words into utterances, and utterances by speaker."""

import re
from collections.abc import Sequence

import numpy as np

from gift.runtime.lines import group_into_lines
from gift.runtime.text import join_words
from gift.schemas.types import Word
from gift.transforms.elements import Utterance

_CLAUSE_PAUSE = 0.15
_LONG = 7.0
_ENOUGH_TO_COMPARE = 1.2  # Seconds; a shorter piece says too little about a voice to found a speaker.
_ENOUGH_FOR_A_SPEAKER = 2.5
_SENTENCE_END = re.compile(r"(?<!\bMr)(?<!\bMrs)(?<!\bMs)(?<!\bDr)(?<!\.\w)[.!?。！？][\"')”]*$")


def group_utterances(words: Sequence[Word]) -> list[list[Word]]:
    return group_into_lines(words, ends_sentence=lambda text: bool(_SENTENCE_END.search(text)), is_full=_is_too_long)


def _is_too_long(line: Sequence[Word], word: Word) -> bool:
    last, length = line[-1], word.end - line[0].start
    at_clause = last.text.endswith((",", ";", "，")) or word.start - last.end > _CLAUSE_PAUSE
    return (length > _LONG and at_clause) or length > 2 * _LONG


def as_utterance(words: Sequence[Word]) -> Utterance:
    sureness = [word.confidence for word in words if word.confidence is not None]
    confidence = round(float(np.mean(sureness)), 3) if sureness else None
    text = join_words(word.text for word in words)
    return Utterance(words[0].start, words[-1].end, text, words[0].speaker, confidence, len(words))


def name_speakers(vectors: np.ndarray, seconds: np.ndarray, distance: float) -> list[str | None]:
    """A name for each utterance, numbered by first appearance; None where a short one matches nobody."""
    from scipy.cluster.hierarchy import fcluster, linkage

    long = np.flatnonzero(seconds >= _ENOUGH_TO_COMPARE)
    if len(long) < 2:
        members = [np.array([seconds.argmax()])]
    else:
        labels = fcluster(linkage(vectors[long], "average", "cosine"), distance, "distance")
        members = sorted((long[labels == label] for label in set(labels)), key=lambda m: -seconds[m].sum())
        members = members[:1] + [m for m in members[1:] if seconds[m].sum() >= _ENOUGH_FOR_A_SPEAKER]
    centres = np.stack([seconds[m] @ vectors[m] + 1e-9 for m in members])
    similarity = vectors @ (centres / np.linalg.norm(centres, axis=1, keepdims=True)).T
    order: dict[int, int] = {}
    return [
        f"speaker {order.setdefault(int(row.argmax()), len(order) + 1)}" if row.max() > 1 - 1.4 * distance else None
        for row in similarity
    ]
