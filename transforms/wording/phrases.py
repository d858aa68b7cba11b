"""Words for each kind of evidence. Every wording of a phrase means the same."""

from gift.schemas.labels import Absence, FaceLabel, VoiceLabel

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
    "the delivery of {who} is {cue} than it usually is",
    "compared with their usual speech, {who} is {cue}",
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
SOUND = ["{label} can be heard", "there is {label}", "{label} is audible"]
SOUND_CAPTION = ["what can be heard is this: {label}", "the sound is as follows: {label}"]
OVERALL = ["the overall {cue} shown is {label}", "taken together, the {cue} on show is {label}"]
SETTING = ["the background shows {label}", "{label} can be seen in the background"]
ACTION = ["someone appears to be {label}", "someone can be seen {label}"]
CROWD = ["a crowd is in view", "the picture shows a crowd"]
ABSENCE: dict[str, list[str]] = {
    Absence.NO_FACE: ["no face can be made out in the picture"],
    Absence.NO_SPEECH: ["no speech can be heard"],
}

VERY_SURE = ["This is clear.", "There is little doubt about it.", "The signs are strong.", "It is easy to tell."]
SURE = ["This is fairly clear.", "That reading is likely.", "The signs are moderate.", "It is reasonably certain."]
UNSURE = ["This is only moderately sure.", "That reading is tentative.", "The signs are mild.", "Some doubt remains."]
RATERS = ["Of the raters' votes, {shares}.", "The ratings divide as follows: {shares}.", "In the ratings, {shares}."]
RUNNER_UP = ["It could also be taken as {label}.", "The next likeliest reading is {label}."]
