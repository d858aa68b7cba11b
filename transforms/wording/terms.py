"""The words by which a text names evidence. Scoring looks for them, and verifying checks them."""

import itertools
import re

from gift.runtime.text import plain_words
from gift.schemas.labels import Emotion, FaceLabel, Sentiment, SoundEvent, VoiceLabel
from gift.schemas.types import Evidence

# Each event, and how a caption or an AudioSet class spells it.
EVENTS: dict[str, str] = {
    SoundEvent.LAUGHTER: r"laugh|giggl|chuckl|snicker",
    SoundEvent.AUDIENCE_LAUGHTER: r"(?:audience|crowd|canned)(?:'s| is)? laugh|laugh track",
    SoundEvent.APPLAUSE: r"applau|clapping",
    SoundEvent.CHEERING: r"cheering|cheers",
    SoundEvent.CRYING: r"\bcry|\bcries|\bsob|whimper|\bwail",
    SoundEvent.SIGHING: r"\bsigh(?!t)",
    SoundEvent.GASPING: r"\bgasp",
    SoundEvent.SHOUTING: r"shout|yell|scream",
    SoundEvent.MUSIC: r"music|singing|trumpet|piano|guitar",
    SoundEvent.COUGHING: r"cough",
    SoundEvent.RUNNING_WATER: r"\bwater|\brain",
    SoundEvent.BARKING: r"\bbark",
    SoundEvent.KNOCKING: r"\bknock",
    SoundEvent.RINGING: r"\bringing|\brings\b",
}
EMOTIONS: dict[str, str] = {
    Emotion.HAPPY: r"\bhapp(?:y|i)|\bjoy|cheerful|delight|\bpleased|\bamuse|\bglad|enjoy",
    Emotion.SAD: r"\bsad|unhappy|sorrow|dejected|downcast|\bgrie[fv]|gloomy",
    Emotion.ANGRY: r"\bang(?:ry|ri|er)|furious|annoy|irritat|\brage",
    Emotion.FEARFUL: r"\bfear|afraid|\bscared|frighten|terrified|anxious|nervous",
    Emotion.DISGUSTED: r"disgust|revuls|repuls|distaste",
    Emotion.SURPRISED: r"surpris|astonish|startl|\bshock|amazed",
    Emotion.NEUTRAL: r"neutral|\bcalm|impassive",
    Sentiment.POSITIVE: r"\bpositive",
    Sentiment.NEGATIVE: r"\bnegative",
}
_CUES: dict[str, str] = {
    FaceLabel.SMILING: r"\bsmil|\bgrin",
    FaceLabel.BROWS_RAISED: r"raised (?:eye)?brows|brows (?:are )?raised|(?:rais|lift)\w* their (?:eye)?brows",
    FaceLabel.BROWS_LOWERED: r"lowered (?:eye)?brows|brows (?:are )?lowered|lower\w* their (?:eye)?brows|frown",
    FaceLabel.MOUTH_OPEN: r"open mouth|mouth (?:is )?(?:wide )?open",
    FaceLabel.NODDING: r"\bnod(?:s|ded|ding)?\b",
    FaceLabel.SHAKING_HEAD: r"shak\w+ (?:of )?\w+ head",
    FaceLabel.TURNING_TO: r"turn\w* (?:toward|to face)",
    FaceLabel.TURNING_FROM: r"turn\w* away",
    FaceLabel.TURNED_LEFT: r"turned to the left",
    FaceLabel.TURNED_RIGHT: r"turned to the right",
    VoiceLabel.HIGHER: r"higher",
    VoiceLabel.LOWER: r"lower[- ](?:in )?pitch|pitch\w* (?:is )?lower",
    VoiceLabel.LOUDER: r"louder",
    VoiceLabel.QUIETER: r"quieter",
    VoiceLabel.FASTER: r"faster",
    VoiceLabel.SLOWER: r"slower",
    VoiceLabel.LONG_PAUSE: r"long pause",
}
_TERMS = {label: re.compile(pattern) for label, pattern in (EMOTIONS | EVENTS | _CUES).items()}
QUOTE = re.compile(r"“([^”]*)”|(?<![\w\"])\"([^\"]+)\"")
TIME = re.compile(
    r"(\d+(?:\.\d+)?)(?=(?: ?(?:-|–|to|and) ?\d+(?:\.\d+)?)? ?(?:s|secs?|seconds?)\b(?! in all))"
    r"|\b(\d+):([0-5]\d(?:\.\d+)?)\b"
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
_SENTENCE_END = re.compile(r"(?<!\bMr)(?<!\bMrs)(?<!\bMs)(?<!\bDr)[.!?。！？][”\"]?\s+(?=[^a-z\s])|\n+")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|s|ly)$")


def unquoted(text: str) -> str:
    return QUOTE.sub(" ", text).lower()


def sentences_of(text: str) -> list[str]:
    """A quote stays whole within its sentence."""
    quotes = [match.span() for match in QUOTE.finditer(text)]
    ends = [match.end() for match in _SENTENCE_END.finditer(text)]
    cuts = [end for end in ends if not any(opens < end < closes for opens, closes in quotes)]
    pieces = [text[start:end].strip() for start, end in itertools.pairwise([0, *cuts, len(text)])]
    return [piece for piece in pieces if plain_words(piece)]


def quotes_in(text: str) -> list[str]:
    return [curly or straight for curly, straight in QUOTE.findall(text) if (curly or straight).strip()]


def contains(text: str, part: str) -> bool:
    return f" {' '.join(plain_words(part))} " in f" {' '.join(plain_words(text))} "


def labels_in(text: str) -> set[str]:
    own = unquoted(text)
    return {label for label, pattern in _TERMS.items() if pattern.search(own)}


def labels_of(item: Evidence) -> set[str]:
    """The terms that this evidence bears out."""
    return {item.label} | labels_in(item.label)


def times_in(text: str) -> list[float]:
    """In seconds, whether written `75 s` or `1:15`."""
    found = TIME.findall(unquoted(text))
    return [float(plain) if plain else 60 * int(minutes) + float(seconds) for plain, minutes, seconds in found]


def stems(text: str) -> set[str]:
    """Content words, without their commonest English endings."""
    return {_ENDING.sub("", word.removesuffix("'s")) for word in plain_words(text) if word not in FILLER}
