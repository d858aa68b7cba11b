"""Questions on what one modality shows."""

from collections.abc import Iterator

from gift.schemas.cues import AFFECT_CUES, PROSODY_CUES, Cue
from gift.schemas.labels import Emotion
from gift.schemas.tasks import Task
from gift.schemas.types import Evidence, Modality, ModelInput
from gift.transforms.elements import Question
from gift.transforms.questions.facts import BRIEFEST_EXPRESSION, Facts
from gift.transforms.wording.statements import between

_BRIEFEST_NEUTRAL = 1.0  # Seconds.
# A reference may end in a time of its own, so `when` never follows `who`.
_FACE = [
    "Describe the facial expression that {who} shows{when}.",
    "What does the face of {who} show{when}?",
    "What expression does {who} show{when}, and how can you tell?",
    "How does {who} look{when}? Say how sure you are.",
    "Which emotion, if any, is visible{when} on the face of {who}?",
    "Put into words what the face of {who} conveys{when}.",
]
_MOVEMENT = [
    "What stands out{when} about the face or head of {who}?",
    "Which visible cue does {who} show{when}?",
    "Look closely at {who}. What do you notice{when}?",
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
        briefest = _BRIEFEST_NEUTRAL if item.label == Emotion.NEUTRAL else BRIEFEST_EXPRESSION
        if facts.media == "image" or item.seconds >= min(briefest, facts.span.seconds):
            yield _ask(facts, Task.FACE, _FACE, [item, *facts.cues_of(item)])


def movements(facts: Facts) -> Iterator[Question]:
    """Visible cues that no expression's record already tells of."""
    told = {cue.id for item in facts.expressions for cue in facts.cues_of(item)}
    for item in facts.of("face", Cue.SMILE, Cue.BROWS, Cue.HEAD, Cue.NOD, Cue.HEAD_SHAKE):
        if item.place and item.id not in told and (item.seconds >= BRIEFEST_EXPRESSION or facts.media == "image"):
            yield _ask(facts, Task.FACE_CUE, _MOVEMENT, [item])


def voices(facts: Facts) -> Iterator[Question]:
    for item in _heard_alone(facts, "voice"):
        cues = [cue for cue in facts.of("voice", *PROSODY_CUES) if (cue.start, cue.end) == (item.start, item.end)]
        yield _ask(facts, Task.VOICE, _VOICE, [item, *cues])


def prosody(facts: Facts) -> Iterator[Question]:
    for turn in facts.turns:
        if cues := facts.about_line(turn, "voice", *PROSODY_CUES):
            yield _ask(facts, Task.PROSODY, _PROSODY, cues)


def words(facts: Facts) -> Iterator[Question]:
    for item in _heard_alone(facts, "words"):
        if item.cue == Cue.EMOTION and item.label == Emotion.NEUTRAL and item.labelled_by == "model":
            continue  # A neutral sentiment has said it already.
        task = Task.WORD_EMOTION if item.cue == Cue.EMOTION else Task.WORD_SENTIMENT
        yield _ask(facts, task, _WORDS, [item, *facts.about_line(item, "words", Cue.KEY_WORD)])


def sounds(facts: Facts) -> Iterator[Question]:
    for item in facts.of("sound", Cue.EVENT, Cue.CAPTION):
        task = Task.SOUND_EVENT if item.cue == Cue.EVENT else Task.SOUND_CAPTION
        yield _ask(facts, task, _SOUND, [item])


def overall(facts: Facts) -> Iterator[Question]:
    """A corpus's raters saw and heard the clip, so their label is not pinned on one modality."""
    for item in facts.of("scene", *AFFECT_CUES):
        task = Task.OVERALL_EMOTION if item.cue == Cue.EMOTION else Task.OVERALL_SENTIMENT
        yield _ask(facts, task, _OVERALL, [item], modalities=["video", "audio"])


def _heard_alone(facts: Facts, modality: Modality) -> list[Evidence]:
    """These questions pick a line out by its time, which will not do while two people speak."""
    items = facts.of(modality, *AFFECT_CUES)
    return [item for item in items if item.labelled_by == "corpus" or not facts.staging.is_spoken_over(item)]


def _ask(
    facts: Facts, task: Task, wordings: list[str], cited: list[Evidence], modalities: list[ModelInput] | None = None
) -> Question:
    item = cited[0]
    is_whole = facts.media == "image" or item.labelled_by == "corpus"
    when = "" if is_whole else f" {between(item)}"
    texts = [text.format(who=facts.who(item), when=when, cue=item.cue) for text in wordings]
    label = None if item.cue == Cue.CAPTION else item.label
    return facts.question(
        "traits", task, texts, cited, answer=item.label, label=label, target=item, modalities=modalities
    )
