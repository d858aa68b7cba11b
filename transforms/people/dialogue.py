"""Turns, and how they meet: gaps, overlaps, who gives way and what replies to what. It says what happened, not why."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from gift.runtime.text import join_words, plain_words
from gift.schemas.types import Span, Turn, Word

# Seconds.
_PAUSE_WITHIN_A_TURN = 1.0
_SHORTEST_TAKING_OVER = 0.3
_SHORTEST_OVERLAP = 0.1
_INTERRUPTS_BY = 0.4  # A smaller overlap is an ordinary handover.
_GOES_ON_FOR = 0.5
_LONGEST_BACKCHANNEL = 1.2
_RESUMES_WITHIN = 1.5
_REPLIES_WITHIN = 3.0
_BACKCHANNELS = set(plain_words("mm hm hmm mhm mmm uh huh um ah oh yeah yes yep right okay ok sure wow i see"))
_MOST_BACKCHANNEL_WORDS = 3
_NEIGHBOURS = 8  # Turns to either side that can touch one.


class Speech(NamedTuple):
    """A piece of speech, with its words. `speaker` and `person` are None where they are unsure."""

    span: Span
    speaker: str | None
    person: str | None
    words: Sequence[Word] = ()
    confidence: float = 1.0


def turns_of(speech: Sequence[Speech]) -> list[Turn]:
    return with_relations([_turn(number, pieces) for number, pieces in enumerate(_joined(speech), 1)])


def with_relations(turns: Sequence[Turn]) -> list[Turn]:
    """The first keeps any that it has, since those are to a turn before these."""
    turns = [*turns[:1], *(replace(turn, role="turn") for turn in turns[1:])]
    turns = [_with_backchannel(turn, _around(turns, at)) for at, turn in enumerate(turns)]
    return [_related(turn, _around(turns, at)) for at, turn in enumerate(turns)]


def _joined(speech: Sequence[Speech]) -> list[list[Speech]]:
    ordered = sorted(speech, key=lambda piece: (piece.span.start, piece.span.end))
    by_voice: defaultdict[tuple[str | None, str | None], list[list[Speech]]] = defaultdict(list)
    for at, piece in enumerate(ordered):
        own = by_voice[piece.speaker, piece.person]
        if own and _goes_on(own[-1], piece, ordered[max(0, at - _NEIGHBOURS) : at]):
            own[-1].append(piece)
        else:
            own.append([piece])
    return sorted((turn for own in by_voice.values() for turn in own), key=lambda turn: turn[0].span.start)


def _goes_on(turn: Sequence[Speech], piece: Speech, before: Sequence[Speech]) -> bool:
    """Two pieces of an unknown voice may be two people's."""
    pause = Span(max(earlier.span.end for earlier in turn), piece.span.start)
    others = [other for other in before if other not in turn]
    if not _is_question(_text(turn[-1:])):
        others = [other for other in others if not _is_listening_sound(other.span, _text([other]))]
    is_taken_over = any(other.span.overlap(pause) >= _SHORTEST_TAKING_OVER for other in others)
    return piece.speaker is not None and pause.seconds < _PAUSE_WITHIN_A_TURN and not is_taken_over


def _turn(number: int, pieces: Sequence[Speech]) -> Turn:
    first, end = pieces[0], max(piece.span.end for piece in pieces)
    turn = Turn(first.span.start, end, id=f"turn {number}", person=first.person, speaker=first.speaker)
    return replace(turn, text=_text(pieces), confidence=round(min(piece.confidence for piece in pieces), 3))


def _text(pieces: Sequence[Speech]) -> str:
    return join_words(word.text for piece in pieces for word in piece.words)


def _around(turns: Sequence[Turn], at: int) -> list[Turn]:
    return [*turns[max(0, at - _NEIGHBOURS) : at], *turns[at + 1 : at + 1 + _NEIGHBOURS]]


def _is_listening_sound(span: Span | Turn, text: str) -> bool:
    words = plain_words(text)
    return (
        span.seconds <= _LONGEST_BACKCHANNEL and len(words) <= _MOST_BACKCHANNEL_WORDS and set(words) <= _BACKCHANNELS
    )


def _is_question(text: str) -> bool:
    return text.endswith(("?", "？"))


def _is_another_voice(turn: Turn, other: Turn) -> bool:
    return None not in (turn.speaker, other.speaker) and turn.speaker != other.speaker


def _with_backchannel(turn: Turn, near: Sequence[Turn]) -> Turn:
    """The same word after a question is an answer."""
    holder = _holder(turn, near)
    if holder is None or holder.speaker == turn.speaker or not _is_listening_sound(turn, turn.text):
        return turn
    if holder.end >= turn.end:
        return replace(turn, role="backchannel")
    resumes = any(other.speaker == holder.speaker and 0 <= other.start - turn.start < _RESUMES_WITHIN for other in near)
    return replace(turn, role="backchannel") if resumes and not _is_question(holder.text) else turn


def _holder(turn: Turn, near: Sequence[Turn]) -> Turn | None:
    """Who has the floor as the turn begins, or last had it."""
    earlier = [other for other in near if other.start < turn.start and other.role != "backchannel"]
    return max(earlier, key=lambda other: other.end, default=None)


def _related(turn: Turn, near: Sequence[Turn]) -> Turn:
    overlapping = [other for other in near if other.overlap(turn) >= _SHORTEST_OVERLAP]
    turn = replace(turn, overlaps=[other.id for other in overlapping])
    if holder := _holder(turn, near):
        gap = round(turn.start - holder.end, 3)
        is_response = _is_another_voice(turn, holder) and gap <= _REPLIES_WITHIN
        turn = replace(turn, gap=gap, replies_to=holder.id if is_response else None)
        if is_response and turn.role == "turn" and turn.overlap(holder) >= _INTERRUPTS_BY:
            turn = replace(turn, role="interruption")
    if turn.role == "backchannel":
        return turn
    return replace(turn, gives_way_to=next((other.id for other in overlapping if _outlasts(other, turn)), None))


def _outlasts(other: Turn, turn: Turn) -> bool:
    is_contest = _is_another_voice(turn, other) and other.overlap(turn) >= _INTERRUPTS_BY
    return is_contest and other.role != "backchannel" and other.end - turn.end >= _GOES_ON_FOR
