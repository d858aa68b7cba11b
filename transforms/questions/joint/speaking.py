"""How a line is said."""

from collections.abc import Iterator

from gift.runtime.text import quoted
from gift.schemas.cues import PROSODY_CUES
from gift.schemas.labels import Absence, Emotion, Valence, VoiceLabel, valence
from gift.schemas.tasks import Task
from gift.schemas.types import Evidence
from gift.transforms.elements import Question
from gift.transforms.questions.facts import BRIEFEST_EXPRESSION, Facts
from gift.transforms.questions.joint.answer import Answer, joint_question, not_shown, they_look
from gift.transforms.wording.phrases import PROSODY
from gift.transforms.wording.statements import listed, noun_phrase, sentence

_STRAY_OVERLAP_SECONDS = 0.1
_SHARE_OF_EXPRESSION, _SHARE_OF_LINE = 0.5, 0.25  # What the two must have in common to be one moment.
_LEAST_TALK_SECONDS = 1
_SHARE_OF_TALK_SEEN = 0.6
_EFFECT_OF_LOOK = {
    Valence.POSITIVE: "The look gives the words a warm tone.",
    Valence.NEUTRAL: "The face adds little to the words, so the line seems meant plainly.",
    Valence.NEGATIVE: "The look gives the words an edge that they may not have in writing.",
    None: "The look marks the line as something out of the ordinary.",
}


def delivery(facts: Facts) -> Iterator[Question]:
    for line in facts.lines:
        quote = quoted(line.quote or "")
        wordings = [
            f"What does the speaker's face show as they say {quote}?",
            f"With what expression is the line {quote} delivered?",
            f"How does the speaker look while saying {quote}?",
        ]
        if face := facts.speakers_expression(line):
            answer = they_look(face, _EFFECT_OF_LOOK[valence(face.label)])
            cited = [line, face, *facts.cues_of(face)]
            yield joint_question(facts, Task.DELIVERY, wordings, cited, answer, target=line)
        elif absent := facts.absence(Absence.NO_FACE):
            answer = not_shown("The clip does not show the speaker's face.", "How they look cannot be told.")
            yield joint_question(facts, Task.DELIVERY, wordings, [line, *absent], answer)


def said_when(facts: Facts) -> Iterator[Question]:
    for face in facts.expressions:
        if face.label == Emotion.NEUTRAL or len(facts.alike(face)) > 1 or face.seconds < BRIEFEST_EXPRESSION:
            continue
        wordings = [
            f"What is being said while {facts.who(face)} looks {face.label}?",
            f"Which words go with the {face.label} look of {facts.who(face)}?",
        ]
        if line := _only_line(facts, face):
            answer = Answer(sentence(noun_phrase(line)), "The look and the words belong to the same moment.")
            yield joint_question(facts, Task.SAID_WHEN, wordings, [face, line], answer, target=face)
        elif absent := facts.absence(Absence.NO_SPEECH):
            answer = not_shown("Nothing is heard being said.", "The clip gives no words to explain the look.")
            yield joint_question(facts, Task.SAID_WHEN, wordings, [face, *absent], answer, target=face)


def emphasis(facts: Facts) -> Iterator[Question]:
    for line in facts.lines:
        cues = facts.about_line(line, "voice", *PROSODY_CUES)
        if not cues:
            continue
        quote = quoted(line.quote or "")
        wordings = [
            f"How does the speaker's delivery of {quote} differ from their other lines?",
            f"What does the speaker do with their voice on {quote}?",
        ]
        is_raised = any(cue.label in (VoiceLabel.HIGHER, VoiceLabel.LOUDER) for cue in cues)
        answer = Answer(
            f"It is {listed([PROSODY[cue.label] for cue in cues])}.",
            "They may be stressing this line." if is_raised else "The change sets this line apart from the rest.",
            cues[0].label,
        )
        yield joint_question(facts, Task.EMPHASIS, wordings, [line, *cues], answer, target=line)


def manner(facts: Facts) -> Iterator[Question]:
    """The question has no word of its own clip in it, so that another clip can be its twin."""
    total = sum(turn.seconds for turn in facts.turns)
    if total < _LEAST_TALK_SECONDS or facts.several_voices:
        return
    text = "What expression does the speaker keep while talking?"
    seen = [(turn, face) for turn in facts.turns if (face := facts.speakers_expression(turn))]
    speakers = {turn.person for turn in facts.turns}
    labels = {face.label for face in facts.expressions if face.person in speakers}
    if len(labels) == 1 and sum(turn.seconds for turn, _ in seen) >= _SHARE_OF_TALK_SEEN * total:
        turn, face = max(seen, key=lambda pair: pair[0].seconds)
        answer = they_look(face, "The lips move with the voice, so this face is the speaker's.")
        cited = [turn, face, *facts.cues_of(face)]
        yield joint_question(facts, Task.MANNER, [text], cited, answer, target=turn, twin_key=text)
    elif absent := facts.absence(Absence.NO_FACE):
        longest = max(facts.turns, key=lambda turn: turn.seconds)
        inference = "The voice comes from out of view, or from someone too far away to read."
        answer = not_shown("The clip does not show it.", inference)
        yield joint_question(facts, Task.MANNER, [text], [longest, *absent], answer, twin_key=text)


def _only_line(facts: Facts, expression: Evidence) -> Evidence | None:
    """Turns are counted too, as a line that cannot be quoted still has one."""
    turns = [turn for turn in facts.turns if turn.overlap(expression) > _STRAY_OVERLAP_SECONDS]
    lines = [line for line in facts.lines if line.overlap(expression) > _STRAY_OVERLAP_SECONDS]
    if len(lines) != 1 or len(turns) != 1:
        return None
    needed = max(_SHARE_OF_EXPRESSION * expression.seconds, _SHARE_OF_LINE * lines[0].seconds)
    return lines[0] if lines[0].overlap(expression) >= needed else None
