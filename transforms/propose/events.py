"""The events of a clip that a model is told of, each with a short id."""

from collections.abc import Iterator

from gift.schemas.cues import AFFECT_CUES, Cue, Move
from gift.schemas.labels import Emotion
from gift.schemas.types import Claim, Evidence, Span
from gift.transforms.claims.moves import promptness
from gift.transforms.elements import Ground
from gift.transforms.questions.facts import Facts

SAYS = "says"
_SURE_AFFECT = 0.8
_IDLE_CUES = (Cue.PRESENCE, Cue.TURN, Cue.KEY_WORD, Cue.HEAD, Cue.MOUTH, Cue.ABSENCE)
_OPENING_SECONDS = 1.0
_MOVE_NAMES: dict[str, str] = {Move.REPLY: "replies", Move.INTERRUPTION: "interrupts", Move.GIVING_WAY: "gives way"}


def events_of(facts: Facts) -> dict[str, Ground]:
    told = [item for item in facts.evidence if _is_worth_telling(item)]
    claims = [*_moves(facts), *_straight_faces(facts)]
    grounds = [*map(facts.ground, told), *map(facts.ground, claims)]
    in_order = sorted((ground for ground in grounds if ground.evidence_ids), key=lambda ground: ground.claim.start)
    return {f"e{number}": ground for number, ground in enumerate(in_order, 1)}


def event_name(claim: Claim) -> str:
    if claim.cue == Cue.LINE:
        return SAYS
    if claim.cue in _MOVE_NAMES:
        return " ".join(filter(None, (_MOVE_NAMES[claim.cue], claim.label)))
    return f"{claim.modality}: {'not ' if claim.is_denied else ''}{claim.label}"


def _is_worth_telling(item: Evidence) -> bool:
    """A large model reads the words better than gift does, and would build on any unsure reading that it is given."""
    if item.cue == Cue.LINE:
        return True
    if item.cue in _IDLE_CUES or item.modality == "words" or item.labelled_by == "corpus":
        return False
    if item.modality == "face" and not item.person:
        return False
    if item.cue in AFFECT_CUES:
        # A face's surprise is mostly raised brows, and a voice's emotion carries poorly to conversation.
        is_sure = item.confidence is None or item.confidence >= _SURE_AFFECT
        return is_sure and item.modality == "face" and item.label not in (Emotion.SURPRISED, Emotion.NEUTRAL)
    return True


def _moves(facts: Facts) -> Iterator[Claim]:
    by_id = {turn.id: turn for turn in facts.dialogue}
    for turn in facts.dialogue:
        holder = by_id.get(turn.replies_to or "")
        if not (holder and holder.person and turn.person and turn.text):
            continue
        opening = Span(turn.start, min(turn.end, turn.start + _OPENING_SECONDS))
        if turn.role == "interruption":
            yield facts.move(Move.INTERRUPTION, opening, turn.person, toward=holder.person)
        elif turn.role == "turn" and (label := promptness(turn)):
            yield facts.move(Move.REPLY, opening, turn.person, toward=holder.person, label=label)
        if holder.gives_way_to == turn.id:
            ending = Span(max(holder.start, holder.end - _OPENING_SECONDS), holder.end)
            yield facts.move(Move.GIVING_WAY, ending, holder.person, toward=turn.person)


def _straight_faces(facts: Facts) -> Iterator[Claim]:
    for line in facts.of("words", Cue.LINE):
        if line.seconds >= _OPENING_SECONDS:
            yield from filter(None, (facts.no_smile(person, line) for person in facts.staging.in_view(line) if person))
