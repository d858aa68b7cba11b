"""The ways in which English says each thing that a scene can settle. `OTHER` is the other person, `OWN` a pronoun."""

from typing import NamedTuple

from gift.schemas.cues import Cue, Move
from gift.schemas.labels import FaceLabel, VoiceLabel
from gift.schemas.names import Name
from gift.schemas.types import Modality
from gift.transforms.verify.free_text.reported_speech import Report


class Role(Name):
    """What someone's part in the dialogue is, beyond one turn."""

    LISTENS = "listens"
    TALKS_MOST = "talks most"
    TALKS_ALONE = "talks alone"
    TALKS_FIRST = "talks first"
    TALKS_LAST = "talks last"
    OVERLAPS = "overlaps"
    AGREES = "agrees"
    DISAGREES = "disagrees"
    IS = "is"  # Two descriptions mean one person.


class Predicate(NamedTuple):
    modality: Modality
    cue: str
    label: str | None = None
    is_denied: bool = False
    other: str | None = None  # A person's token, or a pronoun.
    report: Report | None = None


_QUIETLY = "(?: (?:quietly|silently|attentively|in silence))?"
_THAN_USUAL = "(?: than usual)?"
WORDINGS: dict[Predicate, list[str]] = {
    Predicate("face", Cue.SMILE, FaceLabel.SMILING): [
        "[[smile grin beam]](?: at OTHER)?",
        "[[give break show have flash wear]] (?:into )?an? (?:(?:big|broad|wide|small|slight|brief) )?(?:smile|grin)",
    ],
    Predicate("face", Cue.SMILE, FaceLabel.SMILING, is_denied=True): [
        "[[show]] no smile",
        "[[keep have wear]] an? (?:straight|serious|unsmiling) (?:face|expression)",
        "[[look stay remain be appear seem]] (?:serious|stern|unsmiling|straight-faced|stony-faced)",
    ],
    Predicate("face", Cue.LAUGH, FaceLabel.LAUGHING): [
        "[[laugh chuckle giggle]]",
        "[[burst break]] (?:out laughing|into (?:a laugh|laughter))",
    ],
    Predicate("face", Cue.NOD, FaceLabel.NODDING): ["[[nod]](?: OWN head)?", "[[give]] a (?:small |slight )?nod"],
    Predicate("face", Cue.HEAD_SHAKE, FaceLabel.SHAKING_HEAD): ["[[shake]] OWN head", "[[give]] a shake of the head"],
    Predicate("face", Cue.BROWS, FaceLabel.BROWS_RAISED): ["[[raise lift]] (?:OWN|an|both) (?:eye)?brows?"],
    Predicate("face", Cue.BROWS, FaceLabel.BROWS_LOWERED): ["[[frown]]", "[[lower furrow]] OWN (?:eye)?brows?"],
    Predicate("face", Cue.GAZE, FaceLabel.LOOKING_AT): [
        "[[look glance stare gaze]] (?:over |straight |directly |up |across |back |intently )?(?:at|towards?) OTHER",
        "[[face watch]] OTHER",
        "[[keep]] OWN (?:eyes|gaze|attention) (?:fixed )?on OTHER",
    ],
    Predicate("face", Cue.GAZE, FaceLabel.TURNING_TO): [
        "[[turn]] (?:OWN head )?(?:to face|to look (?:at|towards?)|towards?|to) OTHER"
    ],
    Predicate("face", Cue.GAZE, FaceLabel.TURNING_FROM): ["[[turn look]] (?:OWN head )?away(?: from OTHER)?"],
    Predicate("voice", Role.LISTENS): [f"(?:quietly |silently )?[[listen]]{_QUIETLY}(?: to OTHER)?{_QUIETLY}"],
    Predicate("voice", Cue.TURN, is_denied=True): [
        "[[say]] nothing",
        "[[stay remain keep be]] (?:completely )?(?:silent|quiet)",
    ],
    Predicate("voice", Role.TALKS_MOST): [
        "[[do]] (?:most|more|nearly all|almost all) of the (?:talking|speaking)",
        "[[talk speak]] (?:(?:the )?most|(?:much |far )?(?:more|longer) than OTHER)",
    ],
    Predicate("voice", Role.TALKS_ALONE): [
        "[[do]] all (?:of )?the (?:talking|speaking)",
        "[[be]] the only (?:one|person) (?:talking|speaking|to speak)",
    ],
    Predicate("voice", Role.TALKS_FIRST): [
        "[[talk speak]] first",
        "[[be]] the first to (?:speak|talk)",
        "[[open start begin]] the (?:conversation|exchange)",
    ],
    Predicate("voice", Role.TALKS_LAST): [
        "[[talk speak]] last",
        "[[be]] the last to (?:speak|talk)",
        "[[have get]] the (?:last|final) word",
    ],
    Predicate("voice", Cue.TURN): [
        "[[talk speak]](?: up)?(?: (?:to|with) OTHER)?",
        "[[say]] (?:anything|something|a word|it|this|so)",
        "[[take]] over|[[join chime]] in",
    ],
    Predicate("voice", Move.INTERRUPTION): [
        "(?:[[interrupt]]|[[cut jump break]] in(?: on)?|[[talk speak]] over)(?: OTHER)?",
        "[[cut]] OTHER off",
    ],
    Predicate("voice", Move.INTERRUPTION, is_denied=True): ["[[let]] OTHER (?:finish|speak|talk)"],
    Predicate("voice", Role.OVERLAPS): ["[[talk speak]] (?:over (?:each other|one another)|at once|at the same time)"],
    Predicate("words", Role.AGREES): ["[[agree]](?: with OTHER)?", "[[say]] yes"],
    Predicate("words", Role.DISAGREES): ["[[disagree]](?: with OTHER)?", "[[deny]] (?:it|this|that)", "[[say]] no"],
    Predicate("face", Role.IS): ["(?:is|was) OTHER"],
    Predicate("voice", Move.GIVING_WAY): ["[[give]] way(?: to OTHER)?"],
    Predicate("voice", Move.REPLY): [
        "[[answer reply respond]](?: (?:to )?OTHER)?",
        "[[give]] (?:an?|the|OWN) (?:answers?|repl(?:y|ies))",
    ],
    Predicate("voice", Cue.LOUDNESS, VoiceLabel.LOUDER): [f"[[speak talk]] (?:louder|more loudly){_THAN_USUAL}"],
    Predicate("voice", Cue.LOUDNESS, VoiceLabel.QUIETER): [
        f"[[speak talk]] (?:more quietly|in a quieter voice){_THAN_USUAL}"
    ],
    Predicate("voice", Cue.PACE, VoiceLabel.FASTER): [f"[[speak talk]] (?:faster|more quickly){_THAN_USUAL}"],
    Predicate("voice", Cue.PACE, VoiceLabel.SLOWER): [f"[[speak talk]] (?:more slowly|at a slower pace){_THAN_USUAL}"],
    Predicate("voice", Cue.PITCH, VoiceLabel.HIGHER): [f"[[speak talk]] at a higher pitch{_THAN_USUAL}"],
    Predicate("voice", Cue.PITCH, VoiceLabel.LOWER): [f"[[speak talk]] at a lower pitch{_THAN_USUAL}"],
    Predicate("voice", Cue.AROUSAL, VoiceLabel.ANIMATED): ["[[sound]] animated"],
    Predicate("voice", Cue.AROUSAL, VoiceLabel.SUBDUED): ["[[sound]] subdued"],
}
# `FEELING` is a word for an emotion.
AFFECT_WORDINGS: dict[Modality, list[str]] = {
    "face": ["[[look appear seem be]] FEELING", "[[show have wear]] an? FEELING (?:expression|look|face)"],
    "voice": ["[[sound]] FEELING", "[[speak]] in an? FEELING (?:tone|voice)"],
}
