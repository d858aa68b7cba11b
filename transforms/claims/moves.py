"""Claims on the dialogue, looked up in its turns."""

from gift.schemas.cues import Cue, Move
from gift.schemas.labels import Promptness
from gift.schemas.types import Claim, Evidence, Timed, Turn
from gift.transforms.elements import Perceived
from gift.transforms.wording.terms import contains

_MOST_TURNS_CITED = 2
_AT_ONCE_SECONDS, _A_PAUSE_SECONDS = 0.3, 1.0


def talking_time(scene: Perceived, person: str | None, span: Timed) -> float:
    return sum(max(0.0, turn.overlap(span)) for turn in scene.turns if turn.person == person)


def promptness(turn: Turn) -> Promptness | None:
    """None for an ordinary gap."""
    if turn.gap is None or _AT_ONCE_SECONDS < turn.gap < _A_PAUSE_SECONDS:
        return None
    return Promptness.AT_ONCE if turn.gap <= _AT_ONCE_SECONDS else Promptness.AFTER_A_PAUSE


def evidence_for_move(claim: Claim, scene: Perceived) -> list[Evidence]:
    """The speech, and the faces, of the turns that bear the claim out."""
    turns = [turn for turn in scene.turns if claim.person in (None, turn.person) and turn.overlap(claim) > 0]
    if claim.cue == Move.TALKING_TIME:
        is_right = claim.label == str(round(talking_time(scene, claim.person, claim)))
        turns = sorted(turns, key=lambda turn: -turn.seconds)[:_MOST_TURNS_CITED] if is_right else []
    else:
        turns = [turn for turn in turns if _makes(turn, claim, scene)][:1]
    return [item for turn in turns for item in _evidence_of(turn, claim, scene)]


def _makes(turn: Turn, claim: Claim, scene: Perceived) -> bool:
    if claim.cue == Move.INTERRUPTION and turn.role != "interruption":
        return False
    if claim.cue == Move.REPLY and claim.label not in (None, promptness(turn)):
        return False
    name = turn.gives_way_to if claim.cue == Move.GIVING_WAY else turn.replies_to
    other = next((other for other in scene.turns if other.id == name), None)
    return bool(other and claim.toward in (None, other.person) and contains(turn.text, claim.quote or turn.text))


def _evidence_of(turn: Turn, claim: Claim, scene: Perceived) -> list[Evidence]:
    own = [item for item in scene.evidence if item.person == turn.person and item.overlap(turn) > 0]
    if claim.quote:
        lines = [item for item in own if item.cue == Cue.LINE and contains(item.quote or "", claim.quote)]
    else:
        lines = []
    spoken = sorted((item for item in own if item.cue == Cue.TURN), key=lambda item: -item.overlap(claim))[:1]
    seen = sorted((item for item in own if item.cue == Cue.PRESENCE), key=lambda item: -item.overlap(turn))[:1]
    return [*lines[:1], *spoken, *seen] if spoken or lines else []
