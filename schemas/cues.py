"""What gift's own evidence can be about. The values are stored, so they never change.

`Evidence.cue` is plain text, as a user's perceiver may add cues of its own.
"""

from gift.schemas.names import Name


class Cue(Name):
    # Any modality.
    EMOTION = "emotion"
    SENTIMENT = "sentiment"
    # A whole line, by a corpus's raters. What a speaker means need not be what shows, so neither is an affect cue.
    SARCASM = "sarcasm"
    IMPLIED_EMOTION = "implied emotion"
    VALENCE = "valence"
    # A face.
    PRESENCE = "presence"
    SMILE = "smile"
    MOUTH = "mouth"
    BROWS = "brows"
    HEAD = "head"
    NOD = "nod"
    HEAD_SHAKE = "head shake"
    GAZE = "gaze"
    LAUGH = "laugh"
    # A voice.
    TURN = "turn"
    PAUSE = "pause"
    PITCH = "pitch"
    LOUDNESS = "loudness"
    PACE = "pace"
    AROUSAL = "arousal"
    # Words.
    LINE = "line"
    KEY_WORD = "key word"
    # A sound.
    EVENT = "event"
    CAPTION = "caption"
    # The scene.
    SETTING = "setting"
    ACTION = "action"
    ABSENCE = "absence"
    CROWD = "crowd"
    # Only in claims: what a model saw in the frames. Its label is the model's own words.
    SIGHTING = "sighting"


class Move(Name):
    """What a claim can say of the dialogue. These are looked up in the turns, and are no evidence's cue."""

    REPLY = "reply"  # Its label, if any, is how promptly it comes.
    INTERRUPTION = "interruption"
    GIVING_WAY = "giving way"
    TALKING_TIME = "talking time"  # Its label is the whole seconds.


AFFECT_CUES = (Cue.EMOTION, Cue.SENTIMENT)
PROSODY_CUES = (Cue.PITCH, Cue.LOUDNESS, Cue.PACE)
