"""One person's last words, and the turn with which another takes them up."""

from collections.abc import Iterator
from typing import NamedTuple

from gift.schemas.cues import Move
from gift.schemas.types import Claim, Evidence, Span, Turn
from gift.transforms.questions.facts import Facts
from gift.transforms.questions.remarks import is_cut_short

# Seconds.
_SLOWEST_ANSWER = 2.5
_AT_THE_TURNS_EDGE = 0.7
_UNQUOTED_OPENING = 1.0
_A_BREATH = 0.3


class Exchange(NamedTuple):
    """`opening` is the reply's first remark, where that can be quoted."""

    remark: Evidence
    turn: Turn
    opening: Evidence | None
    reply: Claim


def exchanges(facts: Facts) -> Iterator[Exchange]:
    """Both people can be named. A change of speaker in mid-breath is more often a mistake than a reply."""
    by_id = {turn.id: turn for turn in facts.dialogue}
    for turn in facts.dialogue:
        holder = by_id.get(turn.replies_to or "")
        if not (holder and turn.text and turn.role == "turn") or (turn.gap or 0) > _SLOWEST_ANSWER:
            continue
        if not (facts.sight_reference(turn.person) and facts.sight_reference(holder.person)):
            continue
        closing, opening = closing_remark(facts, holder), opening_remark(facts, turn)
        if not closing or holder.person == turn.person:
            continue
        if is_cut_short(closing) and (turn.gap or 0) < _A_BREATH:
            continue
        span = opening or Span(turn.start, min(turn.end, turn.start + _UNQUOTED_OPENING))
        quote = opening.quote if opening else None
        reply = facts.move(Move.REPLY, span, turn.person, toward=holder.person, quote=quote)
        if facts.if_supported(reply):
            yield Exchange(closing, turn, opening, reply)


def opening_remark(facts: Facts, turn: Turn) -> Evidence | None:
    return next((own for own in _remarks_in(facts, turn) if own.start - turn.start <= _AT_THE_TURNS_EDGE), None)


def closing_remark(facts: Facts, turn: Turn) -> Evidence | None:
    return next((own for own in _remarks_in(facts, turn)[::-1] if turn.end - own.end <= _AT_THE_TURNS_EDGE), None)


def _remarks_in(facts: Facts, turn: Turn) -> list[Evidence]:
    return [remark for remark in facts.remarks if remark.person == turn.person and remark.overlap(turn) > 0]
