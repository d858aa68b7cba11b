"""What a clause says of its subject. Every word must be accounted for, so nothing is passed unread."""

import re

from gift.schemas.cues import Cue
from gift.schemas.labels import Emotion
from gift.transforms.verify.free_text.lexicon import AFFECT_WORDINGS, WORDINGS, Predicate
from gift.transforms.verify.free_text.mentions import PERSON, QUOTED
from gift.transforms.verify.free_text.reported_speech import Report
from gift.transforms.verify.free_text.verbs import ASKING, REPLYING, SAYING, SHOWING, conjugated
from gift.transforms.wording.terms import EMOTIONS

_SLOTS = {"OTHER": f"(?P<other>{PERSON}|him|her|them)", "OWN": "(?:his|her|their)", "FEELING": r"(?P<feeling>\w+)"}


def _compiled(wording: str) -> re.Pattern[str]:
    return re.compile(re.sub("|".join(_SLOTS), lambda slot: _SLOTS[slot[0]], conjugated(wording)))


_ACTS = [(_compiled(wording), predicate) for predicate, own in WORDINGS.items() for wording in own]
_AFFECTS = [(_compiled(wording), modality) for modality, own in AFFECT_WORDINGS.items() for wording in own]
_NEGATION = re.compile(r"^(?:(?:do(?:es)?|did|is|are|was|were)(?: not|n't)|never|without|not) (?:ever |once |even )?")
# A hedge earns nothing: the claim is checked as if it were plain.
_PADDING = _compiled(
    r"^(?:(?:also|just|then|simply|mainly|repeatedly|now|actually|only"
    r"|still|later|mostly|both|again|briefly|clearly|visibly|immediately|quickly|finally|first"
    r"|may|might|could|(?:can be|is) (?:seen|heard)(?: to)?|[[seem appear start begin go]](?: on)? to(?: be)?"
    r"|[[be keep start begin continue]](?= \w+ing\b))\b ?)+"
)
_TRAILING = re.compile(
    r"(?:,? (?:back|again|too|briefly|slightly|a (?:little|bit)|broadly|widely|warmly|along|as well|instead"
    r"|in (?:response|reply|return)))+$"
)
_IS_SEEN = _compiled(rf"(?:[[{SHOWING}]])\b|$")
_SPEECH = _compiled(
    rf"(?:(?P<asked>[[{ASKING}]])|[[{SAYING} {REPLYING} talk speak agree]]"
    r"|[[come chime cut]] (?:in|back)|[[get move]] (?:on )?to)"
    rf"(?: (?:to )?(?P<other>{PERSON}|him|them|her(?= (?:that|to|about|he|she|it|what|how|if|whether|¶))))?[,:]?"
    rf"(?: (?:that|with an?|with|by \w+ing(?: that)?|out that|out|up|on))? (?P<content>.+?)(?: to (?P<told>{PERSON}))?"
)


def predicate_of(text: str) -> Predicate | None:
    text = _PADDING.sub("", text)
    negation = _NEGATION.match(text)
    text = _PADDING.sub("", text[negation.end() :] if negation else text)
    bare = _TRAILING.sub("", text)
    found = _act(bare) or _affect(bare) or _speech(text)
    if found is None and negation is None and not _IS_SEEN.match(text):
        return Predicate("words", Cue.LINE, report=Report(text))
    return found and found._replace(is_denied=found.is_denied != bool(negation))


def _act(text: str) -> Predicate | None:
    for pattern, predicate in _ACTS:
        if match := pattern.fullmatch(text):
            return predicate._replace(other=match.groupdict().get("other"))
    return None


def _affect(text: str) -> Predicate | None:
    for pattern, modality in _AFFECTS:
        if match := pattern.fullmatch(text):
            labels = [label for label in Emotion if label in EMOTIONS and re.match(EMOTIONS[label], match["feeling"])]
            return Predicate(modality, Cue.EMOTION, labels[0]) if labels else None
    return None


def _speech(text: str) -> Predicate | None:
    match = _SPEECH.fullmatch(text)
    if not match:
        return None
    other = match["other"] or match["told"]
    report = Report(text, match["content"], bool(match["asked"]), bool(re.fullmatch(QUOTED, match["content"])))
    return Predicate("words", Cue.LINE, other=other, report=report)
