"""Whether words, face and voice agree; how two people differ; who holds the floor."""

import itertools
from collections.abc import Iterable, Iterator

from gift.runtime.text import quoted
from gift.schemas.cues import Cue
from gift.schemas.labels import AnswerLabel, Emotion, Valence, valence
from gift.schemas.tasks import Task
from gift.schemas.types import Evidence, Modality, Span
from gift.transforms.elements import Question
from gift.transforms.questions.facts import Facts
from gift.transforms.questions.joint.answer import Answer, joint_question
from gift.transforms.wording.references import identity, voice_of
from gift.transforms.wording.statements import listed, noun_phrase, sentence

_SHARE_SKIPPED_WHEN_FLAT = 0.6  # That nothing shows in any way is seldom worth asking.
_BRIEFEST_CONTRAST_SECONDS = 0.7
_SHARE_HEARD_IN_CONTRAST = 0.5
_SHARE_OF_CLIP_IN_VIEW = 0.7
_LEAST_TALK_FOR_A_FACE, _LEAST_TALK_FOR_A_VOICE = 1, 8  # Seconds.
_LEADING_FACE_SHARE, _LEADING_VOICE_SHARE = 0.7, 0.65  # Of the talk.
_MOST_UNMATCHED_SHARE = 0.2
_TURNS_CITED, _FACES_CITED = 2, 3

_AGREE = Answer("Yes, they agree.", "They point one way, so the line can be taken as given.", AnswerLabel.AGREE)
_PARTLY = Answer(
    "Only partly.",
    "Feeling shows in one way and is held back in another, so neither alone tells the whole story.",
    AnswerLabel.PARTLY,
)
_CONFLICT = Answer("No, they conflict.", "The words alone may mislead here.", AnswerLabel.CONFLICT)


def agreement(facts: Facts) -> Iterator[Question]:
    for line in facts.lines:
        readings = _readings_of(facts, line)
        is_flat = all(item.label == Emotion.NEUTRAL for item in readings.values())
        if len(readings) < 2 or (is_flat and facts.random(Task.AGREEMENT).random() < _SHARE_SKIPPED_WHEN_FLAT):
            continue
        names, quote = listed([f"the {modality}" for modality in readings]), quoted(line.quote or "")
        wordings = [
            f"Do {names} agree when {quote} is said?",
            f"At the line {quote}, do {names} convey the same thing?",
        ]
        valences = {valence(item.label) for item in readings.values()}
        if len(valences) == 1:
            answer = _AGREE
        elif {Valence.POSITIVE, Valence.NEGATIVE} <= valences:
            answer = _CONFLICT
        else:
            answer = _PARTLY
        yield joint_question(facts, Task.AGREEMENT, wordings, [line, *readings.values()], answer, target=line)


def contrast(facts: Facts) -> Iterator[Question]:
    for one, other in itertools.combinations(facts.expressions, 2):
        both = Span(max(one.start, other.start), min(one.end, other.end))
        if identity(one) == identity(other) or one.label == other.label or both.seconds < _BRIEFEST_CONTRAST_SECONDS:
            continue
        audible = [*facts.lines, *facts.sounds]
        if heard := [item for item in audible if item.overlap(both) >= _SHARE_HEARD_IN_CONTRAST * item.seconds]:
            first, second = facts.who(one), facts.who(other)
            text = f"How do {first} and {second} differ during {noun_phrase(heard[0])}?"
            answer = Answer(
                sentence(f"{first} looks {one.label}; {second} looks {other.label}"),
                "They may be taking the same moment differently.",
            )
            yield joint_question(facts, Task.CONTRAST, [text], [one, other, heard[0]], answer, target=both)


def leading(facts: Facts) -> Iterator[Question]:
    if question := _leading_face(facts) or _leading_voice(facts):
        yield question


def _leading_face(facts: Facts) -> Question | None:
    """Who talks, where two people are in view for most of the clip."""
    total = _seconds_of(facts.turns)
    steady = [
        max(stretches, key=lambda presence: presence.seconds)
        for stretches in facts.staging.presences.values()
        if stretches[0].place and _seconds_of(stretches) >= _SHARE_OF_CLIP_IN_VIEW * facts.span.seconds
    ]
    if len(steady) < 2 or total < _LEAST_TALK_FOR_A_FACE:
        return None
    text = "Of the people in view, who does most of the talking?"
    inference = "They hold the floor here, and whoever else is in view yields it."
    # Twins swap answers, so each one's answer must pick someone out in all the others.
    twin_key = " | ".join([text, *sorted(facts.who(face) for face in steady)])
    for face in steady:
        own = sorted((turn for turn in facts.turns if turn.person == face.person), key=lambda turn: -turn.seconds)
        if _seconds_of(own) >= _LEADING_FACE_SHARE * total:
            answer = Answer(sentence(facts.who(face)), inference, facts.who(face))
            others = [other for other in steady if other is not face]
            cited = [*own[:_TURNS_CITED], face, *others[: _FACES_CITED - 1]]
            return joint_question(facts, Task.LEADING, [text], cited, answer, target=own[0], twin_key=twin_key)
    return None


def _leading_voice(facts: Facts) -> Question | None:
    """Who talks, told by ear."""

    def talk_of(voice: str | None) -> float:
        return _seconds_of(turn for turn in facts.turns if voice_of(turn) == voice)

    total = _seconds_of(facts.turns)
    if total < _LEAST_TALK_FOR_A_VOICE or talk_of(None) >= _MOST_UNMATCHED_SHARE * total:
        return None
    leader = max(map(voice_of, facts.turns), key=talk_of)
    lines = [line for line in facts.lines if voice_of(line) == leader]
    # A line in the leader's voice is no one else's, though it was given to nobody.
    own_voices = {leader, None, *(line.speaker for line in lines)}
    others = [turn for turn in facts.turns if voice_of(turn) not in own_voices]
    if not (lines and others) or talk_of(leader) < _LEADING_VOICE_SHARE * total:
        return None
    longest = max(lines, key=lambda line: line.seconds)
    wordings = ["Which speaker leads the conversation?", "Who holds the floor for most of this exchange?"]
    answer = Answer(
        sentence(f"the one who says {quoted(longest.quote or '')}"),
        "They take most of the speaking time, so whoever else speaks mostly yields.",
    )
    return joint_question(facts, Task.LEADING, wordings, [longest, others[0]], answer, target=longest)


def _readings_of(facts: Facts, line: Evidence) -> dict[Modality, Evidence]:
    """What each modality makes of the line, where that has a valence."""
    words = facts.about_line(line, "words", Cue.SENTIMENT)[:1]
    voice = facts.about_line(line, "voice", Cue.EMOTION)[:1]
    readings = [*words, *voice, facts.speakers_expression(line)]
    return {item.modality: item for item in readings if item and valence(item.label) is not None}


def _seconds_of(items: Iterable[Evidence]) -> float:
    return sum(item.seconds for item in items)
