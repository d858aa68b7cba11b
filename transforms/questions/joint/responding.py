"""How someone reacts, when, and why that may be."""

from collections import Counter
from collections.abc import Iterator

from gift.runtime.text import quoted, seconds
from gift.schemas.labels import Absence, SoundEvent
from gift.schemas.tasks import Task
from gift.schemas.types import Evidence, Span
from gift.transforms.elements import Question
from gift.transforms.questions.facts import Facts
from gift.transforms.questions.joint.answer import Answer, joint_question, not_shown, they_look
from gift.transforms.questions.timing import changes, is_seen_to_begin, onsets, through_onset, trigger_of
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
        if face := _listeners_expression(facts, line):
            text = sentence(f"{facts.who(face)} looks {face.label}")
            answer = Answer(text, _timing_of(facts, face, line), face.label)
            cited = [line, face, *facts.cues_of(face)]
            yield joint_question(facts, Task.LISTENER, wordings, cited, answer, target=face)
        elif asks_anyway and line is facts.lines[-1] and _shows_only(facts, line.person):
            answer = not_shown("The clip does not show a listener's face.", "Any reaction happens out of view.")
            presence = max(facts.staging.presences[line.person], key=line.overlap)
            yield joint_question(facts, Task.LISTENER, wordings, [line, presence], answer)


def sound_reaction(facts: Facts) -> Iterator[Question]:
    counts = Counter(sound.label for sound in facts.sounds)
    for sound in facts.sounds:
        if sound.label == SoundEvent.MUSIC or counts[sound.label] > 1:
            continue
        for person in facts.staging.in_view(sound):
            if face := facts.only_expression(sound, person):
                wordings = [
                    f"How does {facts.who(face)} look during {noun_phrase(sound)}?",
                    f"What does {facts.who(face)} show when there is {sound.label}?",
                ]
                answer = they_look(face, "The two happen together, which suggests a link but does not prove one.")
                cited = [sound, face, *facts.cues_of(face)]
                yield joint_question(facts, Task.SOUND_REACTION, wordings, cited, answer, target=sound)


def change(facts: Facts) -> Iterator[Question]:
    for before, after in changes(facts):
        who = facts.who(after)
        tells_when = seconds(after.start) in who
        if not tells_when and (trigger := trigger_of(facts, after)):
            wordings = [
                f"How does the expression of {who} change around {noun_phrase(trigger)}?",
                f"What shift does the face of {who} show at {noun_phrase(trigger)}, and when?",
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
            f"Why might {facts.who(face)} look {face.label} at {seconds(face.start)}?",
            f"What could explain the {face.label} look that {facts.who(face)} has at {seconds(face.start)}?",
        ]
        if trigger := trigger_of(facts, face):
            # A line may be this person's own, or a narrator's.
            may_respond = trigger.modality == "sound" or facts.staging.surely_hears(face.person, trigger)
            link = "be a response to" if may_respond else "go with"
            text = sentence(f"it may {link} {noun_phrase(trigger)}")
            answer = Answer(text, "The timing fits, but the clip cannot prove the cause.")
            cited = [face, *facts.cues_of(face), trigger]
            yield joint_question(facts, Task.WHY, wordings, cited, answer, target=through_onset(trigger.start, face))
        elif absent := facts.absence(Absence.NO_SPEECH):
            answer = not_shown("The clip does not say why.", "With no words to go on, any reason would be a guess.")
            yield joint_question(facts, Task.WHY, wordings, [face, *absent], answer, target=face)


def _listeners_expression(facts: Facts, line: Evidence) -> Evidence | None:
    """Of the one other person in view, in the speaker's shot or in a reaction shot."""
    staging = facts.staging
    others = [person for person in staging.in_view(line) if person != line.person]
    if len(others) != 1 or staging.shows_crowd(line) or staging.is_spoken_over(line):
        return None
    hearing = Span(line.start, min(line.end + _SECONDS_AFTER_LINE, facts.span.end))
    return facts.only_expression(hearing, others[0]) if staging.surely_hears(others[0], line) else None


def _timing_of(facts: Facts, face: Evidence, line: Evidence) -> str:
    if face.start > line.start and face in onsets(facts):
        return "The timing suggests a response to the line, though it does not prove one."
    if face.start > line.start and not is_seen_to_begin(facts, face):
        return "The look is there as they come into view, so it may have begun before the line."
    return "The look does not begin with the line, so the line may not be its cause."


def _shows_only(facts: Facts, person: str) -> bool:
    return list(facts.staging.presences) == [person] and not facts.staging.crowds
