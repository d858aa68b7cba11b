"""Cuts speech into pieces short enough that each is one person's, even where the segmentation missed a change."""

import itertools
from collections.abc import Iterator, Sequence

from gift.schemas.types import Span, Timed, Word
from gift.transforms.elements import Transcript
from gift.transforms.transcribe.utterances import ends_sentence, group_utterances

_SHORTEST, _LONGEST = 0.5, 3.5  # Seconds.
_NEAR_ENOUGH = 0.3  # Seconds by which a word's times may miss its speech.
_LEAST_SHARE_VOICED = 0.3


def speech_pieces(runs: Sequence[Span], transcript: Transcript, changes: Sequence[float] = ()) -> list[Span]:
    words = transcript.words
    edges = [(word.end + after.start) / 2 for word, after in itertools.pairwise(words) if ends_sentence(word.text)]
    edges += [mark.start for mark in transcript.marks]
    edges += [time for time in changes if all(abs(time - edge) > _SHORTEST for edge in edges)]
    spoken = [*runs, *_missed(runs, transcript)]
    spoken += [Span(mark.start, mark.end) for mark in transcript.marks if all(mark.overlap(run) <= 0 for run in spoken)]
    return sorted((piece for run in spoken for piece in cut_at(run, edges)), key=lambda piece: (piece.start, piece.end))


def cut_at(run: Timed, edges: Sequence[float]) -> Iterator[Span]:
    cuts = [run.start]
    for edge in sorted(edges):
        if cuts[-1] + _SHORTEST <= edge <= run.end - _SHORTEST:
            cuts.append(edge)
    for start, end in itertools.pairwise([*cuts, run.end]):
        parts = int((end - start) // _LONGEST) + 1
        step = (end - start) / parts
        yield from (Span(round(start + step * at, 3), round(start + step * (at + 1), 3)) for at in range(parts))


def _missed(runs: Sequence[Span], transcript: Transcript) -> Iterator[Span]:
    """Words in which the voice detector heard speech, and the segmentation did not."""

    def is_missed(word: Word) -> bool:
        voiced = sum(max(0, word.overlap(span)) for span in transcript.speech)
        return voiced > _LEAST_SHARE_VOICED * word.seconds and all(run.overlap(word) < -_NEAR_ENOUGH for run in runs)

    for line in group_utterances([word for word in transcript.words if is_missed(word)]):
        yield Span(line[0].start, line[-1].end)
