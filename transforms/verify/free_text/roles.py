"""Claims on someone's part in the whole dialogue."""

import re

from gift.schemas.cues import Cue
from gift.schemas.types import Span, Timed
from gift.transforms.claims.lookup import Finding
from gift.transforms.claims.moves import talking_time
from gift.transforms.elements import Perceived
from gift.transforms.verify.free_text.lexicon import Role

_LEAST_LEAD = 1.1
_LEAST_CROSSTALK_SECONDS = 0.5
_SHARE_OF_SOUNDS_OF_LISTENING = 0.2
_OPENINGS: dict[str, re.Pattern[str]] = {
    Role.AGREES: re.compile(
        r"(?:oh,? )?(?:yes|yeah|yep|right|exactly|absolutely|agreed|i agree|that's right)[.,!]", re.I
    ),
    Role.DISAGREES: re.compile(r"(?:oh,? )?(?:no|nope|i disagree|that's not true)[.,!]", re.I),
}
_NOTHING = Finding("unverified", [])


def look_up_role(role: str, person: str, other: str | None, span: Timed, scene: Perceived) -> Finding:
    turns = [item for item in scene.evidence if item.cue == Cue.TURN and item.overlap(span) > 0]
    own = [turn for turn in turns if turn.person == person]
    if role == Role.IS:
        faces = [item for item in scene.evidence if (item.cue, item.person) == (Cue.PRESENCE, person)]
        return Finding("supported" if person == other else "contradicted", faces[:1])
    if role in _OPENINGS:
        lines = [item for item in scene.evidence if (item.cue, item.person) == (Cue.LINE, person)]
        said = [line for line in lines if line.overlap(span) > 0 and _OPENINGS[role].match(line.quote or "")]
        return Finding("supported", said) if said else _NOTHING
    if not turns:
        return _NOTHING
    if role == Role.LISTENS:
        theirs = [turn for turn in turns if turn.person not in (None, person) and other in (None, turn.person)]
        heard = [turn for turn in theirs if _listens(scene, person, turn, span)]
        return Finding("supported", heard) if heard else _NOTHING
    if role == Role.OVERLAPS:
        others = [turn for turn in scene.turns if turn.person not in (None, person) and turn.overlap(span) > 0]
        shared = [turn for turn in own if any(turn.overlap(other) >= _LEAST_CROSSTALK_SECONDS for other in others)]
        return Finding("supported", shared) if shared else _NOTHING
    if role in (Role.TALKS_FIRST, Role.TALKS_LAST):
        turn = turns[0] if role == Role.TALKS_FIRST else turns[-1]
        return Finding("supported" if turn.person == person else "contradicted", [turn]) if turn.person else _NOTHING
    rivals = {other} if other else {turn.person for turn in turns} - {None, person}
    most = max((talking_time(scene, rival, span) for rival in rivals), default=0.0)
    mine, unsure = talking_time(scene, person, span), talking_time(scene, None, span)
    if role == Role.TALKS_ALONE:
        return Finding("supported", own) if len(own) == len(turns) else _NOTHING
    if own and mine >= _LEAST_LEAD * (most + unsure):
        return Finding("supported", own)
    if most >= _LEAST_LEAD * (mine + unsure):
        return Finding("contradicted", [turn for turn in turns if turn.person in rivals])
    return _NOTHING


def _listens(scene: Perceived, person: str, turn: Timed, span: Timed) -> bool:
    """They need not be in view all the while, as in a shot and its reverse."""
    heard = Span(max(turn.start, span.start), min(turn.end, span.end))
    maybe_talking = talking_time(scene, person, heard) + talking_time(scene, None, heard)
    return maybe_talking <= _SHARE_OF_SOUNDS_OF_LISTENING * heard.seconds
