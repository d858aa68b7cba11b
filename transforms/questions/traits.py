"""Questions on what one modality shows."""

from collections.abc import Iterator

from gift.schemas.types import Evidence
from gift.transforms.elements import Question
from gift.transforms.questions.facts import Facts
from gift.transforms.wording import phrases

_FACE = [
    "Describe the facial expression of {who}{when}.",
    "What does the face of {who} show{when}?",
    "What expression does {who} show{when}, and how can you tell?",
    "How does {who} look{when}? Say how sure you are.",
    "Which emotion, if any, is visible on the face of {who}{when}?",
    "Put into words what the face of {who} conveys{when}.",
]
_MOVEMENT = [
    "What stands out about the face or head of {who}{when}?",
    "Which visible cue does {who} show{when}?",
    "Look closely at {who}{when}. What do you notice?",
]
_VOICE = [
    "How does the speaker sound{when}?",
    "Describe the tone of voice{when}.",
    "Going by the voice alone, what emotion comes across{when}?",
    "Listen to the speech{when}. What does the delivery convey, and how sure are you?",
    "What does the way of speaking convey{when}?",
]
_PROSODY = [
    "How does the delivery{when} compare with the rest of this speaker's speech?",
    "What changes in the speaker's voice{when}?",
    "Compared with their other lines, how does the speaker talk{when}?",
]
_WORDS = [
    "What is the {cue} of the words spoken{when}?",
    "Going by the wording alone, what {cue} does the line{when} carry?",
    "Read what is said{when}. What {cue} does it express, and how sure are you?",
    "Judge the {cue} of the line{when} from its text.",
]
_SOUND = [
    "What can be heard{when}?",
    "Describe the sound{when}.",
    "Which sound is audible{when}, and how sure are you?",
]
_OVERALL = ["What {cue} comes across in this clip as a whole?", "Watch and listen. What {cue} is shown overall?"]


def faces(facts: Facts) -> Iterator[Question]:
    for item in facts.expressions:
        if facts.media == "image" or item.seconds >= min(0.5 if item.label != "neutral" else 1.0, facts.span.seconds):
            yield _ask(facts, "face", _FACE, [item, *facts.cues_of(item)])


def movements(facts: Facts) -> Iterator[Question]:
    """Visible cues that no expression's record already tells of."""
    told = {cue.id for item in facts.expressions for cue in facts.cues_of(item)}
    for item in facts.of("face", "smile", "brows", "head"):
        if item.place and item.id not in told and (item.seconds >= 0.5 or facts.media == "image"):
            yield _ask(facts, "face_cue", _MOVEMENT, [item])


def voices(facts: Facts) -> Iterator[Question]:
    for item in facts.of("voice", "emotion", "sentiment"):
        cues = [cue for cue in facts.of("voice", "pitch", "loudness", "pace") if cue.start == item.start]
        yield _ask(facts, "voice", _VOICE, [item, *(cue for cue in cues if cue.end == item.end)])


def prosody(facts: Facts) -> Iterator[Question]:
    for turn in facts.of("voice", "turn"):
        if cues := facts.during(turn, "voice", "pitch", "loudness", "pace", share=0.9):
            yield _ask(facts, "prosody", _PROSODY, cues)


def words(facts: Facts) -> Iterator[Question]:
    for item in facts.of("words", "sentiment", "emotion"):
        # A neutral sentiment has said it already.
        if item.cue == "sentiment" or item.label != "neutral" or item.labelled_by == "corpus":
            yield _ask(facts, f"word_{item.cue}", _WORDS, [item, *facts.during(item, "words", "key word", share=0.9)])


def sounds(facts: Facts) -> Iterator[Question]:
    for item in facts.of("sound", "event", "caption"):
        yield _ask(facts, f"sound_{item.cue}", _SOUND, [item])


def overall(facts: Facts) -> Iterator[Question]:
    """A corpus's raters saw and heard the clip, so their label is not pinned on one modality."""
    for item in facts.of("scene", "emotion", "sentiment"):
        yield _ask(facts, f"overall_{item.cue}", _OVERALL, [item], modalities=["video", "audio"])


def _ask(facts: Facts, task: str, wordings: list[str], cited: list[Evidence], **fields: list[str]) -> Question:
    item = cited[0]
    whole = facts.media == "image" or item.labelled_by == "corpus"
    when = "" if whole else f" {phrases.between(item)}"
    texts = [text.format(who=facts.who(item), when=when, cue=item.cue) for text in wordings]
    label = None if item.cue == "caption" else item.label
    return facts.question("traits", task, texts, cited, answer=item.label, label=label, target=item, **fields)


ASKERS = [faces, movements, voices, prosody, words, sounds, overall]
