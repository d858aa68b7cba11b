"""The composer's words for each kind of evidence. Every wording of a phrase means the same.

The verifier takes every text here as the composer's own, and sends none of it to the entailment model.
"""

from gift.schemas.labels import Absence, Emotion, FaceLabel, VoiceLabel
from gift.schemas.types import Modality

EMOTION_NOUNS: dict[str, str] = {
    Emotion.HAPPY: "happiness",
    Emotion.SAD: "sadness",
    Emotion.ANGRY: "anger",
    Emotion.FEARFUL: "fear",
    Emotion.DISGUSTED: "disgust",
    Emotion.SURPRISED: "surprise",
}
CUE_NOUNS: dict[str, str] = {
    FaceLabel.SMILING: "a smile",
    FaceLabel.BROWS_RAISED: "raised brows",
    FaceLabel.BROWS_LOWERED: "lowered brows",
    FaceLabel.MOUTH_OPEN: "an open mouth",
}
PROSODY: dict[str, str] = {
    VoiceLabel.HIGHER: "higher in pitch",
    VoiceLabel.LOWER: "lower in pitch",
    VoiceLabel.LOUDER: "louder",
    VoiceLabel.QUIETER: "quieter",
    VoiceLabel.FASTER: "faster",
    VoiceLabel.SLOWER: "slower",
}

WHEN = ["from {start} to {end}", "between {start} and {end}"]
FACE = [
    "{who} looks {label}",
    "{who} shows {a_label} expression",
    "{who} has {a_label} look",
    "the face of {who} appears {label}",
    "the expression of {who} reads as {label}",
    "{who} wears {a_label} expression",
]
FACE_CUE = ["{who} shows {cue}", "{who} is seen with {cue}", "the picture shows {who} with {cue}"]
HEAD = ["{who} has their {label} of the frame", "{who} is seen with their {label} of the frame"]
DOING = ["{who} is {label}"]
GAZE = ["{who} is {label} another person"]
VOICE = [
    "{who} sounds {label}",
    "{who} speaks in {a_label} tone",
    "the voice of {who} comes across as {label}",
    "the tone of {who} is {label}",
    "{who} has {a_label} tone of voice",
]
VOICE_CUE = [
    "the voice of {who} is {cue} than in their other lines",
    "the delivery of {who} is {cue} than it is elsewhere in the clip",
    "compared with their usual speech here, {who} is {cue}",
]
PAUSE = ["{who} leaves a long pause", "there is a long pause in the speech of {who}"]
TURN = ["{who} is speaking", "{who} can be heard talking"]
LINE = ["{who} says {quote}", "{who} is heard saying {quote}", "the words from {who} are {quote}"]
WORDS = [
    "the wording of {quote} is {label}",
    "the words {quote} read as {label}",
    "the line {quote} is {label} in its wording",
    "taken as text, {quote} comes across as {label}",
]
KEY_WORD = ["the word {quote} carries most of that", "that rests mostly on the word {quote}"]
SOUND = ["{label} can be heard", "there is {label}", "the sound is {label}", "{label} is audible"]
SOUND_CAPTION = ["what can be heard is this: {label}", "the sound is as follows: {label}"]
OVERALL = ["the overall {cue} shown is {label}", "taken together, the {cue} on show is {label}"]
SETTING = ["the background shows {label}", "{label} can be seen in the background"]
ACTION = ["someone appears to be {label}", "someone can be seen {label}"]
CROWD = ["a crowd is in view", "the picture shows a crowd"]
PRESENCE = ["{who} is in view", "{who} can be seen"]
ABSENCE: dict[str, list[str]] = {
    Absence.NO_FACE: ["no face can be made out in the picture"],
    Absence.NO_SPEECH: ["no speech can be heard"],
}

WITH_CUES = ["The visible signs are these: {cues}.", "It shows in {cues}.", "What marks it is {cues}.", "Note {cues}."]
NO_CUES: dict[Modality, list[str]] = {
    "face": [
        "This comes from the face as a whole, more than from any one feature.",
        "No single movement of the mouth or brows stands out.",
        "The reading rests on the overall set of the features.",
        "It is the whole face that gives this impression.",
        "The eyes, brows and mouth are read together here.",
    ],
    "voice": [
        "This comes from the overall quality of the voice.",
        "The reading rests on the delivery as a whole.",
        "It is the manner of speaking that gives this impression.",
        "Pitch, loudness and pace are read together here.",
    ],
    "words": [
        "This comes from the sentence as a whole.",
        "No single word decides it.",
        "The reading rests on the overall phrasing.",
    ],
}
VERY_SURE = ["This is clear.", "There is little doubt about it.", "The signs are strong.", "It is easy to tell."]
SURE = ["This is fairly clear.", "That reading is likely.", "The signs are moderate.", "It is reasonably certain."]
UNSURE = ["This is only moderately sure.", "That reading is tentative.", "The signs are mild.", "Some doubt remains."]
LABELLED = ["That is the label it was given.", "It was labelled so.", "This follows its label.", "Its label says so."]
RATERS = ["Of the raters' votes, {shares}.", "The ratings divide as follows: {shares}.", "In the ratings, {shares}."]
MEASURED = ["It is marked enough to notice.", "This is plain to tell.", "It stands out.", "It is distinct."]
RUNNER_UP = ["It could also be taken as {label}.", "The next likeliest reading is {label}."]
GROUNDS = "The answer is a reading of the clip; what is observed is its context and may not settle it."
