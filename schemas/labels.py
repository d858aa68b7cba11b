"""The labels that gift itself gives. The values are stored, so they never change.

`Evidence.label` is plain text, as a corpus, a model from the hub or a user's perceiver may have others.
"""

from enum import IntEnum

from gift.schemas.names import Name


class Emotion(Name):
    HAPPY = "happy"
    SAD = "sad"
    ANGRY = "angry"
    FEARFUL = "fearful"
    DISGUSTED = "disgusted"
    SURPRISED = "surprised"
    NEUTRAL = "neutral"
    # Only corpora have these.
    CALM = "calm"
    CONTEMPTUOUS = "contemptuous"


class Sentiment(Name):
    POSITIVE = "positive"
    NEUTRAL = "neutral"
    NEGATIVE = "negative"


class FaceLabel(Name):
    VISIBLE = "visible"
    SMILING = "smiling"
    MOUTH_OPEN = "mouth open"
    BROWS_RAISED = "brows raised"
    BROWS_LOWERED = "brows lowered"
    TURNED_LEFT = "head turned to the left"
    TURNED_RIGHT = "head turned to the right"
    NODDING = "nodding"
    SHAKING_HEAD = "shaking their head"
    LAUGHING = "laughing"
    # Evidence names the other person in `toward`.
    LOOKING_AT = "looking toward"
    TURNING_TO = "turning toward"
    TURNING_FROM = "turning away"


class VoiceLabel(Name):
    SPEAKING = "speaking"
    LONG_PAUSE = "long pause"
    HIGHER = "higher"
    LOWER = "lower"
    LOUDER = "louder"
    QUIETER = "quieter"
    FASTER = "faster"
    SLOWER = "slower"
    ANIMATED = "animated"
    SUBDUED = "subdued"


class WordsLabel(Name):
    SAID = "said"


class SoundEvent(Name):
    LAUGHTER = "laughter"  # A person's own.
    AUDIENCE_LAUGHTER = "audience laughter"  # Or a laugh track.
    APPLAUSE = "applause"
    CHEERING = "cheering"
    CRYING = "crying"
    SIGHING = "sighing"
    GASPING = "gasping"
    SHOUTING = "shouting"
    MUSIC = "music"
    COUGHING = "coughing"
    RUNNING_WATER = "running water"
    BARKING = "barking"
    KNOCKING = "knocking"
    RINGING = "ringing"


class SceneLabel(Name):
    CROWD = "crowd"


class Absence(Name):
    NO_FACE = "no face"
    NO_SPEECH = "no speech"


class AnswerLabel(Name):
    """Classes of answers that are no evidence's label."""

    AGREE = "agree"
    PARTLY = "partly"
    CONFLICT = "conflict"
    NOT_SHOWN = "not shown"
    YES = "yes"
    NO = "no"
    NO_SMILE = "no smile"


class Promptness(Name):
    AT_ONCE = "at once"
    AFTER_A_PAUSE = "after a pause"


class Valence(IntEnum):
    NEGATIVE = -1
    NEUTRAL = 0
    POSITIVE = 1


_SPELLINGS = {
    Emotion.HAPPY: "happiness joy joyful hap",
    Emotion.SAD: "sadness",
    Emotion.ANGRY: "anger ang",
    Emotion.FEARFUL: "fear fea scared afraid",
    Emotion.DISGUSTED: "disgust dis",
    Emotion.SURPRISED: "surprise sur",
    Emotion.NEUTRAL: "neu",
    Emotion.CONTEMPTUOUS: "contempt",
}
_CANONICAL = {spelling: label.value for label, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_VALENCE: dict[str, Valence] = {
    Sentiment.POSITIVE: Valence.POSITIVE,
    Emotion.HAPPY: Valence.POSITIVE,
    Emotion.NEUTRAL: Valence.NEUTRAL,
    Emotion.CALM: Valence.NEUTRAL,
    Sentiment.NEGATIVE: Valence.NEGATIVE,
    Emotion.SAD: Valence.NEGATIVE,
    Emotion.ANGRY: Valence.NEGATIVE,
    Emotion.FEARFUL: Valence.NEGATIVE,
    Emotion.DISGUSTED: Valence.NEGATIVE,
    Emotion.CONTEMPTUOUS: Valence.NEGATIVE,
}


def canonical_label(label: str) -> str:
    """One spelling for each emotion, whichever corpus or model it came from."""
    plain = " ".join(label.replace("_", " ").lower().split())
    return _CANONICAL.get(plain, plain)


def valence(label: str) -> Valence | None:
    """None where it could go either way, as surprise can."""
    return _VALENCE.get(label)
