"""A corpus's or a user's question, with the evidence that bears on it."""

import re

from gift.runtime.text import plain_words, quoted
from gift.schemas.cues import AFFECT_CUES, Cue
from gift.schemas.labels import valence
from gift.schemas.tasks import Task
from gift.schemas.types import Evidence, Modality, ModelInput, Span
from gift.transforms.elements import Annotation, Question
from gift.transforms.questions.facts import Facts
from gift.transforms.wording.references import identity
from gift.transforms.wording.statements import plain_statement
from gift.transforms.wording.terms import EMOTIONS, TIME, labels_in, labels_of, stems, times_in

_FEWEST_CITED, _MOST_CITED = 2, 4
_TIME_SLACK_SECONDS = 1
# An item's bearing on a text counts each shared word as 1. Its length only breaks ties.
_LABEL_WEIGHT, _TIME_WEIGHT = 2, 2
_WEIGHT_A_SECOND, _SECONDS_COUNTED = 0.1, 3
_MATCHES_AT = 1
_CONTEXT_CUES = (Cue.LINE, Cue.SETTING, Cue.CROWD, Cue.EVENT)
_UNINFORMATIVE_CUES = (Cue.PRESENCE, Cue.TURN, Cue.ABSENCE, Cue.KEY_WORD)
# What an unanswered question is about, and the evidence that answers it.
_TOPICS: dict[str, list[tuple[Modality, Cue]]] = {
    r"\b(?:tone|voice|sounds? like)\b|how .* sound": [
        ("voice", Cue.EMOTION),
        ("voice", Cue.PITCH),
        ("voice", Cue.LOUDNESS),
    ],
    r"feel|emotion|express|mood|\bface|how .* (?:look|react|seem)": [("face", Cue.EMOTION), ("voice", Cue.EMOTION)],
    r"\bsmil": [("face", Cue.SMILE)],
    r"what .*\b(?:says?|said|saying|talk\w*|words?|spoken)\b": [("words", Cue.LINE)],
    r"what .*\b(?:sounds?|heard?|noise)\b": [("sound", Cue.EVENT), ("words", Cue.LINE)],
    r"^where|setting|location": [("scene", Cue.SETTING)],
    r"happen|doing|going on|^describe": [("scene", Cue.ACTION), ("scene", Cue.SETTING), ("words", Cue.LINE)],
}
_PLAIN_QUESTION_WORDS = stems(
    "tone voice sound like feel feeling emotion express expression mood face facial look react seem smile smiling "
    "saying talk talking word spoken speak speaker hear heard noise setting location place take happen doing going "
    "describe someone anyone everyone people show shown can scene picture photo image overall second between"
)


def imported_question(facts: Facts, annotation: Annotation) -> Question | None:
    if annotation.reactions:
        caption = f" with the caption {quoted(annotation.caption)}" if annotation.caption else ""
        text = f"What different emotions might this picture{caption} stir in people, and why?"
        return facts.question("reactions", Task.IMPORTED, [text], [], modalities=["image"], annotation=annotation)
    if annotation.question is None:
        return None
    text, answer = annotation.question, annotation.answer
    cited = _supporting(facts, text, answer) if answer else _answering(facts, text)
    is_joint = annotation.role == "joint"
    task = Task.IMPORTED if is_joint else Task(annotation.role)
    return facts.question(
        "joint" if is_joint else "sampler",
        task,
        [text],
        cited,
        modalities=_all_inputs(facts),
        answer=answer or _short_answer(facts, cited),
        twin_key=" ".join(plain_words(text)) if answer and is_joint else None,
        target=facts.span if task == Task.DESCRIPTIVE else None,
        annotation=annotation,
    )


def _short_answer(facts: Facts, cited: list[Evidence]) -> str | None:
    told = dict.fromkeys(plain_statement(item, facts.who(item), is_timed=False) for item in cited)
    return " ".join(told) or None


def _all_inputs(facts: Facts) -> list[ModelInput]:
    perceived = {item.modality for item in facts.evidence}
    inputs: list[ModelInput] = [facts.media]
    if facts.media == "video" and perceived & {"voice", "sound"}:
        inputs.append("audio")
    if "words" in perceived:
        inputs.append("text")
    return inputs


def _supporting(facts: Facts, question: str, answer: str) -> list[Evidence]:
    """The two best matches, then the best item of each modality."""
    bearing = {item.id: _bearing(item, f"{question} {answer}") for item in facts.evidence}

    def best_first(items: list[Evidence]) -> list[Evidence]:
        return sorted(items, key=lambda item: -bearing[item.id])

    ranked = best_first([item for item in facts.evidence if _may_support(item, answer, bearing[item.id])])
    matching = [item for item in ranked if bearing[item.id] >= _MATCHES_AT]
    best_by_modality = {item.modality: item for item in reversed(ranked)}
    candidates = [*matching[:_FEWEST_CITED], *best_first(list(best_by_modality.values()))]
    distinct = list({item.id: item for item in candidates}.values())
    count = max(_FEWEST_CITED, min(len(matching) + 1, _MOST_CITED))
    return sorted(distinct[:count], key=lambda item: item.start)


def _bearing(item: Evidence, text: str) -> float:
    bearing = len(stems(item.quote or item.label) & stems(text))
    bearing += _LABEL_WEIGHT * len(labels_of(item) & labels_in(text))
    if any(item.holds(time, _TIME_SLACK_SECONDS) for time in times_in(text)):
        bearing += _TIME_WEIGHT
    return bearing + _WEIGHT_A_SECOND * min(item.seconds, _SECONDS_COUNTED)


def _may_support(item: Evidence, answer: str, bearing: float) -> bool:
    """An emotion is cited only if the answer bears it out."""
    if item.cue in AFFECT_CUES:
        named = labels_in(answer)
        valences = {valence(label) for label in named if label in EMOTIONS}
        return item.label in named or (item.cue == Cue.SENTIMENT and valences == {valence(item.label)})
    if item.cue in _CONTEXT_CUES:
        return True
    return item.cue not in _UNINFORMATIVE_CUES and bearing >= _MATCHES_AT


def _answering(facts: Facts, question: str) -> list[Evidence]:
    """Evidence answers what, how and where. It cannot tell why, or which of several faces a description means."""
    masked = facts.references.mask(question)
    plain = masked.text.lower()
    if plain.startswith("why") or (masked.stranger and len(facts.staging.presences) > 1):
        return []
    if stems(TIME.sub(" ", plain)) - _PLAIN_QUESTION_WORDS:  # It asks about something more than the cue.
        return []
    sources = next((sources for pattern, sources in _TOPICS.items() if re.search(pattern, plain)), [])
    items = [item for modality, cue in sources for item in facts.of(modality, cue)]
    items = [item for item in items if item.modality != "face" or item.place]
    if times := times_in(masked.text):
        items = [item for item in items if item.overlap(Span(min(times), max(times))) > -_TIME_SLACK_SECONDS]
    if masked.people:
        items = [item for item in items if identity(item) in masked.people]
    longest = sorted(items, key=lambda item: -item.seconds)[:_MOST_CITED]
    return sorted(longest, key=lambda item: item.start)
