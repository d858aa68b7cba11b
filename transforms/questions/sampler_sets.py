"""Questions that teach the frame sampler: the paper's descriptive, causal and nuanced sets."""

from collections.abc import Iterator

from gift.runtime.text import quoted
from gift.schemas.cues import Cue
from gift.schemas.tasks import Task
from gift.schemas.types import Evidence
from gift.transforms.elements import Question
from gift.transforms.questions.facts import Facts
from gift.transforms.questions.timing import changes, onsets, through_onset, trigger_of
from gift.transforms.wording.statements import noun_phrase, plain_statement, sentence

_LEAST_SECONDS_IN_SETTING = 0.3
_MOST_DETAILS = 2
_LONGEST_LEAD_UP_SECONDS = 3


def descriptive(facts: Facts) -> Iterator[Question]:
    """The setting picks this clip out from the two that it is later shuffled with."""
    details = facts.of("scene", Cue.ACTION)[:1]
    if len({item.label for item in facts.expressions}) == 1:
        details.append(max(facts.expressions, key=lambda item: item.seconds))
    for setting in facts.of("scene", Cue.SETTING)[:1]:
        there = [item for item in (*details, *facts.acts) if item.overlap(setting) > _LEAST_SECONDS_IN_SETTING]
        if shown := list({item.id: item for item in there}.values())[:_MOST_DETAILS]:
            wordings = [
                f"Find the part with {setting.label} in the background. What does it show?",
                f"Describe what happens where the background is {setting.label}.",
            ]
            cited = [*shown, setting]
            first, who = shown[0], facts.who(shown[0])
            is_act = first in facts.acts
            answer = sentence(f"{who} {facts.does(first)}") if is_act else plain_statement(first, who, is_timed=False)
            yield facts.question(
                "sampler", Task.DESCRIPTIVE, wordings, cited, answer=answer, label=setting.label, target=facts.span
            )


def causal(facts: Facts) -> Iterator[Question]:
    for face in onsets(facts):
        if face is facts.alike(face)[0] and (trigger := trigger_of(facts, face)):
            text = f"What leads up to {facts.who(face)} first looking {face.label}?"
            answer = sentence(f"it comes with {noun_phrase(trigger)}")
            target = through_onset(max(trigger.start, face.start - _LONGEST_LEAD_UP_SECONDS), face)
            yield facts.question("sampler", Task.CAUSAL, [text], [trigger, face], answer=answer, target=target)


def nuanced(facts: Facts) -> Iterator[Question]:
    """Two moments of one clip whose answers differ."""
    if pair := next((pair for pair in changes(facts) if _is_told_by_order(facts, *pair)), None):
        before, after = pair
        yield _one_moment(facts, before, after, f"show just before they first look {after.label}")
        yield _one_moment(facts, after, before, f"change to from looking {before.label}")


def _is_told_by_order(facts: Facts, before: Evidence, after: Evidence) -> bool:
    """The second look is the person's first of its kind, and the first never turns into anything else."""
    successors = {later.label for earlier, later in changes(facts) if earlier in facts.alike(before)}
    return after is facts.alike(after)[0] and successors == {after.label}


def _one_moment(facts: Facts, face: Evidence, other: Evidence, by_order: str) -> Question:
    """It is picked out by a line if it has one, and otherwise by its order."""
    line = next((line for line in facts.lines if facts.only_expression(line, face.person) is face), None)
    moment = f"show during {quoted(line.quote or '')}" if line else by_order
    text = f"What expression does {facts.who(face)} {moment}?"
    cited = [face, *facts.cues_of(face), line or other]
    answer = f"They look {face.label}."
    return facts.question("sampler", Task.NUANCED, [text], cited, answer=answer, label=face.label, target=face)
