"""Spoken text with its times and its speaker marks, from a subtitle file. No name is kept."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gift.transforms.elements import SubtitleLine
from gift.transforms.ingest.text.anonymous import AnonymousIds
from gift.transforms.ingest.text.cues import SubtitleCue, read_cues
from gift.transforms.ingest.text.not_speech import has_words, tidy
from gift.transforms.ingest.text.sentences import LONGEST_PAUSE, is_punctuated, runs_on
from gift.transforms.ingest.text.speaker_labels import Label, find_labels
from gift.transforms.ingest.text.speaker_marks import Mark, take_marks
from gift.transforms.ingest.text.speaker_names import is_one_person

SUBTITLE_SUFFIXES = (".srt", ".vtt", ".ass", ".ssa")


class _Passage(NamedTuple):
    """What one speaker says in one cue. It has several lines where the cue times its words."""

    mark: Mark | None
    lines: list[SubtitleLine]

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)


def parse_subtitles(text: str) -> list[SubtitleLine]:
    lines = _marked_lines(list(_passages(read_cues(text))))
    return sorted(lines, key=lambda line: line.start)


def _passages(cues: Sequence[SubtitleCue]) -> Iterator[_Passage]:
    waiting: list[Label] = []
    for cue, labels in zip(cues, find_labels(cues), strict=True):
        yield from _cue_passages(cue, *take_marks(cue.text, waiting + labels))
        # A label with nothing after it is the next cue's.
        waiting = [Label(0, 0, label.key) for label in labels[-1:] if not cue.text[label.end :].strip()]


def _cue_passages(cue: SubtitleCue, speech: str, marks: Sequence[Mark]) -> list[_Passage]:
    """Speakers share the time between two of the cue's own times by the length of what they say."""
    bounds = list(itertools.pairwise([0, *(mark.at for mark in marks), len(speech)]))
    passages = [_Passage(mark, []) for mark in (None, *marks)]
    spoken = [(passage, at, to) for passage, (at, to) in zip(passages, bounds, strict=True) if has_words(speech[at:to])]
    for (first, start), (last, end) in itertools.pairwise([(0, cue.start), *cue.times, (len(speech), cue.end)]):
        pieces = [
            (passage, text) for passage, at, to in spoken if (text := tidy(speech[max(at, first) : min(to, last)]))
        ]
        lengths = [0, *itertools.accumulate(len(text) + 1 for _, text in pieces)]
        times = [round(start + (end - start) * length / max(1, lengths[-1]), 3) for length in lengths]
        for (passage, text), (begins, ends) in zip(pieces, itertools.pairwise(times), strict=True):
            passage.lines.append(SubtitleLine(begins, ends, text))
    return [passage for passage in passages if passage.lines]


def _marked_lines(passages: Sequence[_Passage]) -> Iterator[SubtitleLine]:
    """A mark covers its own passage, and those after it while the same sentence runs on."""
    ids, numbers = AnonymousIds(), itertools.count()
    punctuated = is_punctuated([passage.text for passage in passages])
    number: int | None = None
    speaker: str | None = None
    for before, passage in itertools.pairwise([_Passage(None, []), *passages]):
        if passage.mark is None:
            if not (number is not None and punctuated and _is_one_sentence(before, passage)):
                number, speaker = None, None
        elif passage.mark.key is None:
            number, speaker = next(numbers), None
        elif is_one_person(passage.mark.key):
            number, speaker = next(numbers), ids.of(passage.mark.key)
        else:
            number, speaker = None, None
        yield from (SubtitleLine(line.start, line.end, line.text, number, speaker) for line in passage.lines)


def _is_one_sentence(before: _Passage, after: _Passage) -> bool:
    return after.lines[0].start - before.lines[-1].end <= LONGEST_PAUSE and runs_on(before.text, after.text)
