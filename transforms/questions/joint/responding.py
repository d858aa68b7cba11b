"""How someone reacts, when, and why that may be."""

from collections import Counter
from collections.abc import Iterator

from gift.runtime.text import quoted, seconds
from gift.schemas.cues import Cue
from gift.schemas.labels import Absence, SoundEvent
from gift.schemas.tasks import Task
from gift.schemas.types import Span
from gift.transforms.elements import Question
from gift.transforms.questions.facts import Facts
from gift.transforms.questions.joint.answer import Answer, joint_question, not_shown, they_look
from gift.transforms.questions.timing import changes, onsets, through_onset, trigger_of
from gift.transforms.wording.statements import noun_phrase, sentence

_SECONDS_AFTER_LINE = 1
_SECONDS_BEFORE_CHANGE = 0.5
_SHARE_ASKED_WITHOUT_LISTENER = 0.35


def listener(facts: Facts) -> Iterator[Question]:
    asks_anyway = facts.random(Task.LISTENER).random() < _SHARE_ASKED_WITHOUT_LISTENER
    for line in facts.lines:
        if not line.person:
            continue
        quote = quoted(line.quote or "")
        wordings = [
            f"How does the listener react to {quote}?",
            f"What does the listener's face show on hearing {quote}?",
            f"How is the line {quote} received by whoever is listening?",
        ]
        hearing = Span(line.start, min(line.end + _SECONDS_AFTER_LINE, facts.span.end))
        others = [face for face in facts.faces if face.person != line.person and face.overlap(line) > 0]
        if len(others) == 1 and (face := facts.only_expression(hearing, others[0].person)):
            if face in onsets(facts) and face.start > line.start:
                inference = "The timing suggests a response to the line, though it does not prove one."
            else:
                inference = "The look does not begin with the line, so the line may not be its cause."
            answer = Answer(sentence(f"{face.place} looks {face.label}"), inference, face.label)
            cited = [line, face, *facts.cues_of(face)]
            yield joint_question(facts, Task.LISTENER, wordings, cited, answer, target=face)
        elif len(facts.faces) == 1 and line is facts.lines[-1] and asks_anyway:
            answer = not_shown("The clip does not show a listener's face.", "Any reaction happens out of view.")
            yield joint_question(facts, Task.LISTENER, wordings, [line, *facts.faces], answer)


def sound_reaction(facts: Facts) -> Iterator[Question]:
    counts = Counter(sound.label for sound in facts.sounds)
    for sound in facts.sounds:
        if sound.label == SoundEvent.MUSIC or counts[sound.label] > 1:
            continue
        for present in facts.during(sound, "face", Cue.PRESENCE):
            if face := facts.only_expression(sound, present.person):
                wordings = [
                    f"How does {face.place} look during {noun_phrase(sound)}?",
                    f"What does {face.place} show when there is {sound.label}?",
                ]
                answer = they_look(face, "The two happen together, which suggests a link but does not prove one.")
                cited = [sound, face, *facts.cues_of(face)]
                yield joint_question(facts, Task.SOUND_REACTION, wordings, cited, answer, target=sound)


def change(facts: Facts) -> Iterator[Question]:
    for before, after in changes(facts):
        if trigger := trigger_of(facts, after):
            wordings = [
                f"How does the expression of {after.place} change around {noun_phrase(trigger)}?",
                f"What shift is there in the face of {after.place} at {noun_phrase(trigger)}, and when?",
            ]
            answer = Answer(
                f"It goes from {before.label} to {after.label}, at about {seconds(after.start)}.",
                "The change comes with what is heard, so the two may be linked.",
                f"{before.label} to {after.label}",
            )
            cited = [before, after, *facts.cues_of(after), trigger]
            target = through_onset(before.end - _SECONDS_BEFORE_CHANGE, after)
            yield joint_question(facts, Task.CHANGE, wordings, cited, answer, target=target)


def why(facts: Facts) -> Iterator[Question]:
    for face in onsets(facts):
        wordings = [
            f"Why might {face.place} look {face.label} at {seconds(face.start)}?",
            f"What could explain the {face.label} look of {face.place} at {seconds(face.start)}?",
        ]
        if trigger := trigger_of(facts, face):
            # A line that was tied to no face may be this person's own, so only another's line is responded to.
            may_be_own = trigger.person == face.person or (trigger.quote and not trigger.person)
            link = "go with" if may_be_own else "be a response to"
            text = sentence(f"it may {link} {noun_phrase(trigger)}")
            answer = Answer(text, "The timing fits, but the clip cannot prove the cause.")
            cited = [face, *facts.cues_of(face), trigger]
            yield joint_question(facts, Task.WHY, wordings, cited, answer, target=through_onset(trigger.start, face))
        elif absent := facts.absence(Absence.NO_SPEECH):
            answer = not_shown("The clip does not say why.", "With no words to go on, any reason would be a guess.")
            yield joint_question(facts, Task.WHY, wordings, [face, *absent], answer, target=face)
