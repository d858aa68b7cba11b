"""Questions that teach the frame sampler: the paper's descriptive, causal and nuanced sets."""

from collections.abc import Iterator

from gift.runtime.text import quoted
from gift.schemas.types import Span
from gift.transforms.elements import Question
from gift.transforms.questions.facts import Facts
from gift.transforms.questions.joint import changes, heard, onsets, triggers
from gift.transforms.wording import phrases


def descriptive(facts: Facts) -> Iterator[Question]:
    """The setting picks this clip out from the two that it is later shuffled with."""
    for setting in facts.of("scene", "setting")[:1]:
        labels = {item.label for item in facts.expressions}
        shown = [max(facts.expressions, key=lambda item: item.seconds)] if len(labels) == 1 else []
        if details := [item for item in (*facts.of("scene", "action")[:1], *shown) if item.overlap(setting) > 0.3]:
            wordings = [
                f"Find the part with {setting.label} in the background. What does it show?",
                f"Describe what happens where the background is {setting.label}.",
            ]
            yield facts.question(
                "sampler", "descriptive", wordings, details + [setting], label=setting.label, target=facts.span
            )


def causal(facts: Facts) -> Iterator[Question]:
    for face in onsets(facts):
        alike = [item for item in facts.expressions if (item.place, item.label) == (face.place, face.label)]
        if face is alike[0] and (near := triggers(facts, face)):
            text = f"What leads up to {face.place} first looking {face.label}?"
            answer = phrases.sentence(f"it comes with {heard(near[0])}")
            target = Span(max(near[0].start, face.start - 3), face.start + 1)
            yield facts.question("sampler", "causal", [text], [near[0], face], answer=answer, target=target)


def nuanced(facts: Facts) -> Iterator[Question]:
    """Two moments of one clip whose answers differ."""
    for pair in list(changes(facts))[:1]:
        for item, other, order in ((*pair, "before"), (*pair[::-1], "after")):
            line = next((x for x in facts.lines if facts.only_expression(x, item.person) is item), None)
            moment = f"during {quoted(line.quote or '')}" if line else f"just {order} they first look {other.label}"
            if line or order == "before":
                text = f"What expression does {item.place} show {moment}?"
            else:
                text = f"What expression does {item.place} change to from looking {other.label}?"
            cited = [item, *facts.cues_of(item), line or other]
            answer = f"They look {item.label}."
            yield facts.question("sampler", "nuanced", [text], cited, answer=answer, label=item.label, target=item)


ASKERS = [descriptive, causal, nuanced]
