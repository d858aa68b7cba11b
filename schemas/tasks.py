"""The types of question that gift asks. The values are stored, so they never change."""

from gift.schemas.names import Name


class Task(Name):
    # Traits.
    FACE = "face"
    FACE_CUE = "face_cue"
    VOICE = "voice"
    PROSODY = "prosody"
    WORD_EMOTION = "word_emotion"
    WORD_SENTIMENT = "word_sentiment"
    SOUND_EVENT = "sound_event"
    SOUND_CAPTION = "sound_caption"
    OVERALL_EMOTION = "overall_emotion"
    OVERALL_SENTIMENT = "overall_sentiment"
    # Joint.
    DELIVERY = "delivery"
    LISTENER = "listener"
    SOUND_REACTION = "sound_reaction"
    SAID_WHEN = "said_when"
    CHANGE = "change"
    AGREEMENT = "agreement"
    CONTRAST = "contrast"
    LEADING = "leading"
    EMPHASIS = "emphasis"
    WHY = "why"  # Only in datasets of format 1.
    MANNER = "manner"
    WHO_REACTS = "who_reacts"
    REPLY = "reply"
    INTERRUPTION = "interruption"
    LAUGH_LINE = "laugh_line"
    SMILE_RETURNED = "smile_returned"
    LEFT_OUT = "left_out"
    ORDER = "order"
    NEXT_MOVE = "next_move"
    ADDRESSEE = "addressee"
    ATTENTION = "attention"
    HESITATION = "hesitation"
    CUTAWAY = "cutaway"
    QUESTIONER = "questioner"
    SILENCE = "silence"
    # Joint, from a model.
    INTENT = "intent"
    SINCERITY = "sincerity"
    SARCASM = "sarcasm"
    ATTITUDE = "attitude"
    RELATIONSHIP = "relationship"
    PERSPECTIVES = "perspectives"
    PROPOSALS = "proposals"  # Only in `rejected`: a reply that could not be used.
    # Sampler.
    DESCRIPTIVE = "descriptive"
    CAUSAL = "causal"
    NUANCED = "nuanced"
    # Reactions.
    MOMENT = "moment"
    # A corpus's or a user's own question.
    IMPORTED = "imported"
