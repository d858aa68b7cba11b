"""The composer's words for each kind of evidence. Every wording of a phrase means the same."""

from collections.abc import Iterable

from gift.runtime.text import quoted, seconds
from gift.schemas.types import Evidence, Timed

NOUNS = {"happy": "happiness", "sad": "sadness", "angry": "anger", "fearful": "fear"}
NOUNS |= {"disgusted": "disgust", "surprised": "surprise"}
CUE_NOUNS = {"smiling": "a smile", "brows raised": "raised brows", "brows lowered": "lowered brows"}
CUE_NOUNS |= {"mouth open": "an open mouth"}
PROSODY = {"higher": "higher in pitch", "lower": "lower in pitch"}
PROSODY |= {label: label for label in ("louder", "quieter", "faster", "slower")}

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
PRESENCE = ["{who} is in view", "{who} can be seen"]
ABSENCE = {"no face": ["no face can be made out in the picture"], "no speech": ["no speech can be heard"]}

WITH_CUES = ["The visible signs are these: {cues}.", "It shows in {cues}.", "What marks it is {cues}.", "Note {cues}."]
NO_CUES = {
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


def article(word: str) -> str:
    return f"{'an' if word[:1] in 'aeiou' else 'a'} {word}"


def listed(items: list[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else items[0]


def sentence(text: str) -> str:
    ended = text.rstrip('”"').endswith((".", "!", "?", "。", "！", "？"))
    return f"{text[:1].upper()}{text[1:]}{'' if ended else '.'}"


def between(span: Timed, wording: str = WHEN[0]) -> str:
    return wording.format(start=seconds(span.start), end=seconds(span.end))


def wordings(item: Evidence, who: str) -> list[str]:
    """Clauses that state one piece of evidence, without its time."""
    options = {
        ("face", "emotion"): FACE,
        ("face", "presence"): PRESENCE,
        ("face", "head"): HEAD,
        ("voice", "emotion"): VOICE,
        ("voice", "turn"): TURN,
        ("voice", "pause"): PAUSE,
        ("words", "line"): LINE,
        ("words", "key word"): KEY_WORD,
        ("sound", "caption"): SOUND_CAPTION,
        ("sound", "event"): SOUND,
        ("scene", "setting"): SETTING,
        ("scene", "action"): ACTION,
        ("scene", "absence"): ABSENCE.get(item.label),
    }.get((item.modality, item.cue))
    cue = CUE_NOUNS.get(item.label) or PROSODY.get(item.label) or item.cue
    if options is None and item.cue in ("emotion", "sentiment"):
        options = {"words": WORDS if item.quote else OVERALL, "voice": VOICE, "face": FACE}.get(item.modality, OVERALL)
    elif options is None:  # Cues, and whatever a user's own perceiver reports.
        known = FACE_CUE if item.label in CUE_NOUNS else VOICE_CUE if item.label in PROSODY else None
        options = known or ["the {cue} of {who} is {label}" if item.person else "the {cue} is {label}"]
    quote = quoted(item.label if item.cue == "key word" else item.quote or "")
    return [
        text.format(who=who, label=item.label, a_label=article(item.label), cue=cue, quote=quote) for text in options
    ]


def has_several_speakers(evidence: Iterable[Evidence]) -> bool:
    return len({item.speaker for item in evidence if item.speaker}) > 1


def who(item: Evidence, *, by_sight: bool = True, several_speakers: bool = False) -> str:
    """`by_sight` is off where the record is given no picture."""
    if item.place and (by_sight or item.modality == "face"):
        return item.place
    if item.modality in ("face", "scene"):
        return "the person"
    return item.speaker if several_speakers and item.speaker else "someone" if several_speakers else "the speaker"
