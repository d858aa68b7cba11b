"""Whether two pieces close in time are one voice, by the segmentation and by users' marks."""

import itertools
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from gift.schemas.types import Span, Timed
from gift.transforms.elements import Diarised, GivenTurn, Transcript, VoicePiece
from gift.transforms.people.faces import pairs_within

NEVER_ONE = -8.0  # Log odds.
_SAMENESS, _ODDS_AT_SAMENESS = (0, 0.6, 0.8, 1), (-2.2, -1.0, 0.3, 1.4)
_OVERLAP_SECONDS = 0.2
_SHARE_UNDER_A_MARK = 0.5
_SECONDS_BEFORE_A_MARK = 1.5

Ties = dict[tuple[int, int], float]


class Heard(NamedTuple):
    """One clip's pieces, in time order."""

    pieces: list[VoicePiece]
    ties: Ties


def heard_in(diarised: Diarised, transcript: Transcript) -> Heard:
    """Turns from an RTTM file outrank the subtitles' marks."""
    pieces = diarised.pieces
    ties = {
        (one, other): float(np.interp(same, _SAMENESS, _ODDS_AT_SAMENESS)) for one, other, same in diarised.sameness
    }
    ties |= dict.fromkeys(pairs_within(pieces, -_OVERLAP_SECONDS), NEVER_ONE)
    if any(piece.given for piece in pieces):
        return Heard(pieces, ties)
    for mark in transcript.marks:
        if mark.speaker is None and (pair := _across(mark, pieces, transcript)):
            ties[pair] = NEVER_ONE
    named = [mark for mark in transcript.marks if mark.speaker]
    return Heard([replace(piece, given=_named_speaker(piece, named)) for piece in pieces], ties)


def _named_speaker(piece: Timed, marks: Sequence[GivenTurn]) -> str | None:
    seconds: Counter[str | None] = Counter()
    for mark in marks:
        seconds[mark.speaker] += max(0, mark.overlap(piece))  # type: ignore[assignment]
    speaker, covered = max(seconds.items(), key=lambda pair: pair[1], default=(None, 0))
    return speaker if covered > _SHARE_UNDER_A_MARK * piece.seconds else None


def _across(mark: GivenTurn, pieces: Sequence[VoicePiece], transcript: Transcript) -> tuple[int, int] | None:
    """The pieces that mostly hold the words before a bare mark, and those under it."""
    earlier = list(itertools.takewhile(lambda word: word.start < mark.start, transcript.words))
    if not (earlier and pieces):
        return None
    before = Span(earlier[-1].end - _SECONDS_BEFORE_A_MARK, earlier[-1].end)
    one, other = (max(range(len(pieces)), key=lambda at: pieces[at].overlap(span)) for span in (before, mark))
    is_held = pieces[one].overlap(before) > 0 and pieces[other].overlap(mark) > 0
    return (one, other) if is_held and one < other else None
