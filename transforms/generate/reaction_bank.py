"""Plausible reactions to what a moment shows: (whose view, emotions, why). `{who}` is the person shown."""

from gift.schemas.labels import Emotion, SoundEvent

SHOWN, BESIDE, VIEWER = "{who}", "someone with them", "a viewer"

REACTIONS: dict[str, list[tuple[str, tuple[str, ...], str]]] = {
    Emotion.HAPPY: [
        (SHOWN, ("pleased", "delighted", "amused", "content"), "that is how enjoyment usually shows"),
        (BESIDE, ("encouraged", "reassured", "welcome"), "such a look signals goodwill"),
        (VIEWER, ("cheered", "charmed", "uplifted"), "a look like that is catching"),
        (VIEWER, ("sceptical", "wary"), "a look like that can also be put on"),
    ],
    Emotion.SAD: [
        (SHOWN, ("hurt", "disappointed", "dejected"), "that is how a loss or a setback often shows"),
        (BESIDE, ("concerned", "helpless", "protective"), "such a look asks for comfort"),
        (VIEWER, ("sympathetic", "moved"), "distress is hard to watch unmoved"),
        (VIEWER, ("uneasy", "intrusive"), "the moment seems private"),
    ],
    Emotion.ANGRY: [
        (SHOWN, ("frustrated", "indignant", "resentful"), "that is how being wronged or blocked often shows"),
        (BESIDE, ("defensive", "intimidated", "guilty"), "such a look may be meant for them"),
        (VIEWER, ("tense", "uneasy"), "a conflict may follow"),
        (VIEWER, ("curious", "intrigued"), "something must have prompted it"),
    ],
    Emotion.FEARFUL: [
        (SHOWN, ("threatened", "apprehensive", "overwhelmed"), "that is how sensing danger often shows"),
        (BESIDE, ("alarmed", "protective"), "such a look warns that something is wrong"),
        (VIEWER, ("tense", "worried"), "the danger may not be over"),
    ],
    Emotion.DISGUSTED: [
        (SHOWN, ("repelled", "offended", "disapproving"), "that is how rejecting something often shows"),
        (BESIDE, ("embarrassed", "judged"), "such a look may be meant for them"),
        (VIEWER, ("amused", "curious"), "so strong a reaction invites a guess at its cause"),
    ],
    Emotion.SURPRISED: [
        (SHOWN, ("startled", "astonished", "puzzled"), "that is how meeting the unexpected often shows"),
        (BESIDE, ("alert", "expectant"), "such a look points to something new"),
        (VIEWER, ("curious", "intrigued"), "it raises the question of what caused it"),
    ],
    SoundEvent.LAUGHTER: [
        ("whoever is laughing", ("amused", "relieved"), "people do that when something is funny or a tension lifts"),
        (BESIDE, ("included", "self-conscious"), "they may share the joke, or be its subject"),
        (VIEWER, ("cheered", "curious"), "it is catching even without the joke"),
    ],
    SoundEvent.AUDIENCE_LAUGHTER: [
        ("whoever it is for", ("pleased", "self-conscious"), "a whole room is responding to them"),
        ("someone in the audience", ("amused", "included"), "people join in when those around them do"),
        (VIEWER, ("cheered", "curious"), "it is catching even without the joke"),
    ],
    SoundEvent.APPLAUSE: [
        ("whoever it is for", ("proud", "grateful", "self-conscious"), "it is public approval"),
        ("someone in the audience", ("admiring", "dutiful"), "people join in from conviction or from courtesy"),
        (VIEWER, ("expectant", "stirred"), "it marks the moment as an occasion"),
    ],
    SoundEvent.CHEERING: [
        ("whoever it is for", ("elated", "proud"), "it is loud support"),
        ("someone in the crowd", ("excited", "united"), "they are part of it"),
        (VIEWER, ("stirred", "left out"), "they may or may not be on the same side"),
    ],
    SoundEvent.CRYING: [
        ("whoever is crying", ("distressed", "overwhelmed"), "people do that when a feeling is too much to hold"),
        (BESIDE, ("concerned", "helpless"), "it asks for comfort"),
        (VIEWER, ("sympathetic", "uneasy"), "it is hard to hear unmoved"),
    ],
    SoundEvent.SHOUTING: [
        ("whoever is shouting", ("agitated", "excited"), "people do that when they urgently want to be heard"),
        (BESIDE, ("alarmed", "defensive"), "it may be meant for them"),
        (VIEWER, ("tense", "alert"), "something may be about to happen"),
    ],
}
