"""Moments that different people could take differently."""

from collections.abc import Iterator

from gift.schemas.labels import SoundEvent
from gift.schemas.tasks import Task
from gift.transforms.elements import Question
from gift.transforms.questions.facts import Facts
from gift.transforms.wording.phrases import EMOTION_NOUNS
from gift.transforms.wording.statements import between

_STIRRING_SOUNDS = (
    SoundEvent.LAUGHTER,
    SoundEvent.AUDIENCE_LAUGHTER,
    SoundEvent.APPLAUSE,
    SoundEvent.CHEERING,
    SoundEvent.CRYING,
    SoundEvent.SHOUTING,
)
_BRIEFEST_MOMENT_SECONDS = 0.7
_LINE_OVERLAP = 0.5  # Of the shorter of the line and the moment.


def moments(facts: Facts) -> Iterator[Question]:
    marked = [item for item in facts.expressions if item.label in EMOTION_NOUNS]
    marked += [item for item in facts.sounds if item.label in _STIRRING_SOUNDS]
    longest_by_label = {item.label: item for item in sorted(marked, key=lambda item: item.seconds)}
    for item in longest_by_label.values():
        if facts.media != "image" and item.seconds < _BRIEFEST_MOMENT_SECONDS:
            continue
        moment = "this picture" if facts.media == "image" else f"the moment {between(item)}"
        wordings = [
            f"What different emotions might {moment} stir, in whom, and why?",
            f"How might different people feel about {moment}? Give a reason for each.",
            f"Name several plausible reactions to {moment}, and say whose each is.",
        ]
        lines = [line for line in facts.lines if line.overlap(item) > _LINE_OVERLAP * min(line.seconds, item.seconds)]
        cited = [item, *facts.cues_of(item), *lines[:1]]
        yield facts.question("reactions", Task.MOMENT, wordings, cited, label=item.label, target=item)
