"""Moments that different people could take differently."""

from collections.abc import Iterator

from gift.transforms.elements import Question
from gift.transforms.questions.facts import Facts
from gift.transforms.wording import phrases


def moments(facts: Facts) -> Iterator[Question]:
    marked = [item for item in facts.expressions if item.label in phrases.NOUNS]
    marked += [
        item for item in facts.sounds if item.label in ("laughter", "applause", "cheering", "crying", "shouting")
    ]
    for item in {item.label: item for item in sorted(marked, key=lambda item: item.seconds)}.values():
        if facts.media != "image" and item.seconds < 0.7:
            continue
        moment = "this picture" if facts.media == "image" else f"the moment {phrases.between(item)}"
        wordings = [
            f"What different emotions might {moment} stir, in whom, and why?",
            f"How might different people feel about {moment}? Give a reason for each.",
            f"Name several plausible reactions to {moment}, and say whose each is.",
        ]
        lines = [line for line in facts.lines if line.overlap(item) > 0.5 * min(line.seconds, item.seconds)]
        cited = [item, *facts.cues_of(item), *lines[:1]]
        yield facts.question("reactions", "moment", wordings, cited, label=item.label, target=item)


ASKERS = [moments]
