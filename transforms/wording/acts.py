"""Verb phrases for what people do. `{s}` and `{does}` agree with the subject; `{other}` is the other person."""

from gift.runtime.text import quoted
from gift.schemas.cues import AFFECT_CUES, Cue, Move
from gift.schemas.labels import FaceLabel, VoiceLabel
from gift.schemas.types import Claim

# The first of each is the plainest, and goes in questions and short answers.
ACTS: dict[str, list[str]] = {
    FaceLabel.SMILING: ["smile{s}", "{is} smiling", "can be seen to smile"],
    FaceLabel.LAUGHING: ["laugh{s}", "{is} laughing"],
    FaceLabel.NODDING: ["nod{s}", "give{s} a nod", "nod{s} their head"],
    FaceLabel.SHAKING_HEAD: ["shake{s} their head", "give{s} a shake of the head"],
    FaceLabel.BROWS_RAISED: ["raise{s} their eyebrows", "lift{s} their eyebrows"],
    FaceLabel.TURNING_TO: ["turn{s} toward {other}", "turn{s} to face {other}"],
    FaceLabel.TURNING_FROM: ["turn{s} away from {other}"],
}
SMILES: set[str] = {FaceLabel.SMILING, FaceLabel.LAUGHING}
_OTHER_CONDUCT: dict[str, list[str]] = {
    FaceLabel.LOOKING_AT: ["look{s} toward {other}", "{is} facing {other}", "{is} looking toward {other}"],
    FaceLabel.BROWS_LOWERED: ["lower{s} their eyebrows"],
    VoiceLabel.SPEAKING: ["{is} speaking", "{is} talking"],
    VoiceLabel.LONG_PAUSE: ["leave{s} a long pause"],
    VoiceLabel.HIGHER: ["speak{s} at a higher pitch than usual"],
    VoiceLabel.LOWER: ["speak{s} at a lower pitch than usual"],
    VoiceLabel.LOUDER: ["speak{s} louder than usual"],
    VoiceLabel.QUIETER: ["speak{s} in a quieter voice than usual"],
    VoiceLabel.FASTER: ["speak{s} faster than usual"],
    VoiceLabel.SLOWER: ["speak{s} at a slower pace than usual"],
}
_BY_CUE: dict[str, list[str]] = {
    Move.INTERRUPTION: ["cut{s} in on {other}", "cut{s} in while {other} is still talking"],
    Move.GIVING_WAY: ["give{s} way, and {other} talks on", "give{s} way to {other}"],
    # "In all" tells a length of time from a moment.
    Move.TALKING_TIME: [
        "talk{s} for about {label} {seconds} in all",
        "speak{s} for some {label} {seconds} in all",
        "{is} heard for roughly {label} {seconds} in all",
        "hold{s} the floor for around {label} {seconds} in all",
    ],
}
_DENIALS: dict[str, list[str]] = {
    Cue.SMILE: ["{does} not smile", "show{s} no smile", "{is} not smiling"],
    Cue.TURN: ["say{s} nothing", "{does} not speak", "stay{s} silent"],
}
_REPLIES = ["respond{s} with {quote}", "come{s} in with {quote}", "follow{s} with {quote}"]
_SAYS, _ASKS = ["say{s} {quote}"], ["ask{s} {quote}"]
_AFFECT = {"face": ["look{s} {label}", "appear{s} {label}"], "voice": ["sound{s} {label}"]}
_AGREEMENT = {True: {"s": "", "is": "are", "does": "do"}, False: {"s": "s", "is": "is", "does": "does"}}


def is_question(text: str) -> bool:
    return text.rstrip('"”').endswith(("?", "？"))


def predicates(claim: Claim, other: str | None = None, *, is_plural: bool = False) -> list[str]:
    """The ways to say it of a subject. None, for a claim that is not about what someone does."""
    slots = {
        "other": other or "someone",
        "label": claim.label,
        "quote": quoted(claim.quote or ""),
        "seconds": "second" if claim.label == str(1) else "seconds",
    }
    return [template.format(**slots, **_AGREEMENT[is_plural]) for template in _templates(claim)]


def _templates(claim: Claim) -> list[str]:
    if claim.is_denied:
        return _DENIALS.get(claim.cue, [])
    if claim.cue == Cue.LINE:
        return _ASKS if is_question(claim.quote or "") else _SAYS
    if claim.cue == Move.REPLY and claim.label:
        return ["respond{s} {label}, with {quote}" if claim.quote else "respond{s} {label}"]
    if claim.cue == Move.REPLY:
        return _REPLIES if claim.quote else ["respond{s}", "start{s} to respond"]
    if claim.cue in (*AFFECT_CUES, Cue.AROUSAL):
        return _AFFECT.get(claim.modality, [])
    if claim.modality not in ("face", "voice"):
        return []
    return _BY_CUE.get(claim.cue) or (ACTS | _OTHER_CONDUCT).get(claim.label or "", [])
