"""The words by which a text names evidence. Scoring looks for them, and verifying checks them."""

import re

from gift.runtime.text import plain_words
from gift.schemas.types import Evidence

NO_FACE, NO_SPEECH = "no face", "no speech"
# Each event, and how a caption or an AudioSet class spells it.
EVENTS = {
    "laughter": r"laugh|giggl|chuckl|snicker",
    "applause": r"applau|clapping",
    "cheering": r"cheering|cheers",
    "crying": r"\bcry|\bcries|\bsob|whimper|\bwail",
    "shouting": r"shout|yell|scream",
    "music": r"music|singing|trumpet|piano|guitar",
    "coughing": r"cough",
    "running water": r"\bwater|\brain",
    "barking": r"\bbark",
    "knocking": r"\bknock",
    "ringing": r"\bringing|\brings\b",
}
EMOTIONS = {
    "happy": r"\bhapp(?:y|i)|\bjoy|cheerful|delight|\bpleased|\bamuse|\bglad|enjoy",
    "sad": r"\bsad|unhappy|sorrow|dejected|downcast|\bgrie[fv]|gloomy",
    "angry": r"\bang(?:ry|ri|er)|furious|annoy|irritat|\brage",
    "fearful": r"\bfear|afraid|\bscared|frighten|terrified|anxious|nervous",
    "disgusted": r"disgust|revuls|repuls|distaste",
    "surprised": r"surpris|astonish|startl|\bshock|amazed",
    "neutral": r"neutral|\bcalm|impassive",
    "positive": r"\bpositive",
    "negative": r"\bnegative",
}
CUES = {
    "smiling": r"\bsmil|\bgrin",
    "brows raised": r"raised (?:eye)?brows|brows (?:are )?raised|rais\w+ their (?:eye)?brows",
    "brows lowered": r"lowered (?:eye)?brows|brows (?:are )?lowered|lower\w* their (?:eye)?brows|frown",
    "mouth open": r"open mouth|mouth (?:is )?(?:wide )?open",
    "head turned to the left": r"turned to the left",
    "head turned to the right": r"turned to the right",
    "higher": r"higher",
    "lower": r"lower[- ](?:in )?pitch|pitch\w* (?:is )?lower",
    "louder": r"louder",
    "quieter": r"quieter",
    "faster": r"faster",
    "slower": r"slower",
    "long pause": r"long pause",
}
_TERMS = {label: re.compile(pattern) for label, pattern in (EMOTIONS | EVENTS | CUES).items()}
PERSON = re.compile(
    r"the person (?:on screen|on the (?:far )?(?:left|right)|in the middle|\d+% across and \d+% down the picture)"
    r"|the \w+ person from the left|speaker \d+"
)
QUOTE = re.compile(r"“([^”]*)”|(?<![\w\"])\"([^\"]+)\"")
TIME = re.compile(
    r"(\d+(?:\.\d+)?)(?=(?: ?(?:-|–|to|and) ?\d+(?:\.\d+)?)? ?(?:s|secs?|seconds?)\b)|\b(\d+):([0-5]\d(?:\.\d+)?)\b"
)
# Nobody's age, gender, ethnicity or health is guessed.
PERSONAL = re.compile(
    r"\b(?:(?:wo)?m[ae]n(?:'s)?|boys?|girls?|lad(?:y|ies)|guys?|gentlem[ae]n|(?:fe)?males?|s?he|him|his|hers?|child(?:ren)?"
    r"|kids?|baby|teen\w*|elderly|young|middle-aged|asian|african|caucasian|hispanic|latin[oa]|disabled|pregnant|sick)\b"
)
_FILLER = (
    "a an the and or but of to in on at by for with from as is are was were be been being do does did it its this that "
    "these those they them their he she his her him i you we what how why who when where which while there here so "
    "person clip video say says said about has have had not no s"
)
FILLER = set(_FILLER.split())


def unquoted(text: str) -> str:
    return QUOTE.sub(" ", text).lower()


def quotes_in(text: str) -> list[str]:
    return [curly or straight for curly, straight in QUOTE.findall(text) if (curly or straight).strip()]


def labels_in(text: str) -> set[str]:
    own = unquoted(text)
    return {label for label, pattern in _TERMS.items() if pattern.search(own)}


def labels_of(item: Evidence) -> set[str]:
    """The terms that this evidence bears out."""
    return {item.label} | labels_in(item.label)


def people_in(text: str) -> set[str]:
    return set(PERSON.findall(unquoted(text)))


def times_in(text: str) -> list[float]:
    return [float(plain) if plain else 60 * int(m) + float(s) for plain, m, s in TIME.findall(unquoted(text))]


def stems(text: str) -> set[str]:
    """Content words, without their commonest English endings."""
    return {re.sub(r"(?<=\w{3})(?:ing|ed|es|e|s|ly|'s)$", "", word) for word in plain_words(text) if word not in FILLER}
