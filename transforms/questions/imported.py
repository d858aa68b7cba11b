"""A corpus's or a user's question, with the evidence that bears on it."""

import re

from gift.runtime.text import plain_words, quoted
from gift.schemas.labels import valence
from gift.schemas.types import Evidence, Kind, Span
from gift.transforms.elements import Annotation, Question
from gift.transforms.questions.facts import Facts
from gift.transforms.wording.terms import EMOTIONS, labels_in, labels_of, people_in, stems, times_in

_MOST_CITED = 4
# What an unanswered question is about, and the evidence that answers it.
_TOPICS = [
    (
        r"\b(?:tone|voice|sounds? like)\b|how .* sound",
        [("voice", "emotion"), ("voice", "pitch"), ("voice", "loudness")],
    ),
    (r"feel|emotion|express|mood|\bface|how .* (?:look|react|seem)", [("face", "emotion"), ("voice", "emotion")]),
    (r"\bsmil", [("face", "smile")]),
    (r"what .*\b(?:says?|said|saying|talk\w*|words?|spoken)\b", [("words", "line")]),
    (r"what .*\b(?:sounds?|heard?|noise)\b", [("sound", "event"), ("words", "line")]),
    (r"^where|setting|location", [("scene", "setting")]),
    (r"happen|doing|going on|^describe", [("scene", "action"), ("scene", "setting"), ("words", "line")]),
]


def imported_question(facts: Facts, annotation: Annotation) -> Question | None:
    if annotation.reactions:
        caption = f" with the caption {quoted(annotation.caption)}" if annotation.caption else ""
        text = f"What different emotions might this picture{caption} stir in people, and why?"
        return facts.question("reactions", "imported", [text], [], modalities=["image"], annotation=annotation)
    if annotation.question is None:
        return None
    cited = _supporting(facts, annotation) if annotation.answer else _answering(facts, annotation.question)
    kind: Kind = "joint" if annotation.role == "joint" else "sampler"
    task = "imported" if annotation.role == "joint" else annotation.role
    has = {item.modality for item in facts.evidence}
    inputs = [facts.media] + ["audio"] * (facts.media == "video" and bool(has & {"voice", "sound"}))
    return facts.question(
        kind,
        task,
        [annotation.question],
        cited,
        modalities=inputs + ["text"] * ("words" in has),
        answer=annotation.answer,
        twin_key=" ".join(plain_words(annotation.question)) if annotation.answer and kind == "joint" else None,
        target=facts.span if task == "descriptive" else None,
        annotation=annotation,
    )


def _supporting(facts: Facts, annotation: Annotation) -> list[Evidence]:
    """The best item of each modality, then any others that match. An emotion is cited only if the answer bears it."""
    text = f"{annotation.question} {annotation.answer}"
    named, wanted, times = labels_in(annotation.answer or ""), stems(text), times_in(text)
    leanings = {valence(label) for label in named & set(EMOTIONS)}

    def bearing(item: Evidence) -> float:
        shared = len(stems(item.quote or item.label) & wanted) + 2 * len(labels_of(item) & labels_in(text))
        return shared + 2 * any(item.holds(time, 1) for time in times) + 0.1 * min(item.seconds, 3)

    def fits(item: Evidence) -> bool:
        if item.cue in ("emotion", "sentiment"):
            return item.label in named or (item.cue == "sentiment" and leanings == {valence(item.label)})
        if item.cue in ("line", "setting", "event") or (item.cue == "presence" and item.place):
            return True
        return item.cue not in ("presence", "turn", "absence", "key word") and bearing(item) >= 1

    ranked = sorted(filter(fits, facts.evidence), key=lambda item: -bearing(item))
    firsts = list({item.modality: item for item in reversed(ranked)}.values())
    matching = [item for item in ranked if bearing(item) >= 1]
    cited = {item.id: item for item in [*matching[:2], *sorted(firsts, key=lambda item: -bearing(item))]}
    return sorted(list(cited.values())[: max(2, min(len(matching) + 1, _MOST_CITED))], key=lambda item: item.start)


def _answering(facts: Facts, question: str) -> list[Evidence]:
    """Evidence answers what, how and where. It cannot tell why, or which of several faces a description means."""
    plain, times, people = question.lower(), times_in(question), people_in(question)
    if plain.startswith("why"):
        return []
    kinds = next((kinds for pattern, kinds in _TOPICS if re.search(pattern, plain)), [])
    items = [item for modality, cue in kinds for item in facts.of(modality, cue) if modality != "face" or item.place]
    items = [item for item in items if not times or item.overlap(Span(min(times), max(times))) > -1]
    items = [item for item in items if not people or item.place in people]
    return sorted(sorted(items, key=lambda item: -item.seconds)[:_MOST_CITED], key=lambda item: item.start)
