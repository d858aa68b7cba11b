"""Gives each word to a piece of speech. Word times are rough, so a change of voice is sought where a sentence ends."""

import bisect
from collections.abc import Hashable, Sequence

from gift.schemas.types import Timed, Word
from gift.transforms.transcribe.utterances import ends_sentence

_REACH_SECONDS = 0.6
_LONGEST_PIECE_SECONDS = 30
_PAUSE_SECONDS = 0.3
# In words: what a change of voice must gain, to be believed at such a place.
_WITHIN_A_CLAUSE, _AT_A_CLAUSE, _AT_A_SENTENCE = 1.2, 0.4, 0.05

_Path = tuple[float, int | None, "_Path | None"]  # Its score, its last word's piece, and the path before that.


def pieces_of_words(words: Sequence[Word], pieces: Sequence[Timed], voices: Sequence[Hashable]) -> list[int | None]:
    """By Viterbi. `pieces` are in time order, and each has a voice. None for a word that is near no piece."""
    starts = [piece.start for piece in pieces]
    paths: list[_Path] = [(0.0, None, None)]
    for previous, word in zip([None, *words], words, strict=False):
        change = _cost_of_change(previous, word) if previous else 0.0
        first = bisect.bisect_left(starts, word.start - _LONGEST_PIECE_SECONDS)
        last = bisect.bisect_right(starts, word.end + _REACH_SECONDS)
        near = [at for at in range(first, last) if pieces[at].overlap(word) > -_REACH_SECONDS]
        extended: list[_Path] = []
        for at in near:
            scores = [path[0] - (0 if path[1] is None or voices[path[1]] == voices[at] else change) for path in paths]
            best = scores.index(max(scores))
            extended.append((scores[best] + _fit(word, pieces[at]), at, paths[best]))
        paths = extended or [(0.0, None, max(paths, key=lambda path: path[0]))]
    chosen = []
    path = max(paths, key=lambda path: path[0])
    while path[2] is not None:
        chosen.append(path[1])
        path = path[2]
    return chosen[::-1]


def _fit(word: Word, piece: Timed) -> float:
    """From 1, within the piece, through 0 at its edge, to -1 at the limit of reach."""
    shared = piece.overlap(word)
    return (shared + 1e-3) / (word.seconds + 1e-3) if shared >= 0 else shared / _REACH_SECONDS


def _cost_of_change(previous: Word, word: Word) -> float:
    if ends_sentence(previous.text):
        return _AT_A_SENTENCE
    is_clause = not previous.text[-1].isalnum() or word.start - previous.end > _PAUSE_SECONDS
    return _AT_A_CLAUSE if is_clause else _WITHIN_A_CLAUSE
