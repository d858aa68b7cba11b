"""Whether two records put the same question about the same moment.

People's ids and the words that refer to them are never compared, since a rebuild may renumber and reword them.
"""

from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from statistics import fmean

from gift.schemas.cues import Cue
from gift.schemas.ids import span_of
from gift.schemas.reviews import Cited, Subject
from gift.schemas.tasks import Task
from gift.schemas.types import Evidence, Record, Timed

_SAME_TEXT = 0.8  # A mended typo stays above this.
_SAME_QUOTE = 0.6  # Another engine may hear a few words differently.
_SAME_TIME = 0.4  # Intersection over union.
_SAME_CLIP = 0.6  # Stricter, as nothing else ties such a question to its moment.
_SAME_BOX = 0.3
_JITTER_SECONDS = 0.25
_LEADING_ITEMS = 3  # A record cites what it is about first.
# After the first item these only back it up, and they come and go between builds.
_SUPPORTING = {Cue.SMILE, Cue.BROWS, Cue.MOUTH, Cue.HEAD, Cue.PITCH, Cue.LOUDNESS, Cue.PACE, Cue.KEY_WORD}
# A clip has one of each, and which lines they cite depends on how those were split.
_ABOUT_THE_WHOLE_CLIP = (Task.LEADING, Task.MANNER)
_TIE_BREAK = 0.1


def subject_of(record: Record, evidence: Mapping[str, Evidence]) -> Subject:
    span = span_of(record.clip_id)
    cited = [evidence[name] for name in record.evidence_ids if name in evidence]
    return Subject(
        span.start,
        span.end,
        kind=record.kind,
        task=record.task,
        is_imported=record.provenance.question_origin is not None,
        instruction=record.instruction,
        response=record.response,
        answer=record.answer,
        label=record.label,
        writer=record.provenance.writer,
        evidence=[as_cited(item) for item in cited],
        answer_box=next((item.box for item in cited if item.box and item.place and item.place == record.label), []),
        corrections=record.provenance.corrections or [],
    )


def likeness(one: Subject, other: Subject) -> float:
    """0 for different questions, and otherwise more for the more alike."""
    if (one.kind, one.task, one.is_imported) != (other.kind, other.task, other.is_imported):
        return 0.0
    if one.is_imported:
        score = _imported_likeness(one, other)
    elif one.task in _ABOUT_THE_WHOLE_CLIP:
        score = _clip_likeness(one, other)
    else:
        score = evidence_likeness(one.evidence, other.evidence)
    if not score:
        return 0.0
    wording = _text_likeness(one.instruction, other.instruction) + _text_likeness(one.answer, other.answer)
    return score + _TIE_BREAK * wording


def claims_the_same(one: Subject, other: Subject) -> bool:
    """Of two records on the same question: whoever accepted one would accept the other."""
    if not _have_one_label(one, other) or one.writer != other.writer:
        return False
    if one.corrections != other.corrections:  # It may now name another person, which nothing below compares.
        return (one.instruction, one.response) == (other.instruction, other.response)
    if not one.writer.startswith("composer@"):  # A model may say anything the second time.
        return _text_likeness(one.response, other.response) >= _SAME_TEXT
    if one.is_imported and (one.answer or other.answer):
        return _text_likeness(one.answer, other.answer) >= _SAME_TEXT
    pairs = [(a, b) for a in one.evidence for b in other.evidence if item_likeness(a, b)]
    agreed = [a for a, b in pairs if a.label == b.label]
    return all(a in agreed for a, _ in pairs) and bool(pairs or not one.evidence)


def _have_one_label(one: Subject, other: Subject) -> bool:
    if one.answer_box and other.answer_box:
        return _box_likeness(one.answer_box, other.answer_box) >= _SAME_BOX
    return one.label == other.label


def as_cited(item: Evidence) -> Cited:
    return Cited(
        item.start, item.end, modality=item.modality, cue=item.cue, label=item.label, box=item.box, quote=item.quote
    )


def _imported_likeness(one: Subject, other: Subject) -> float:
    """A user's question is known by its words. Where those changed, its answer must show that it is no new one."""
    time = time_likeness(one, other)
    if time < _SAME_TIME:
        return 0.0
    text = _text_likeness(one.instruction, other.instruction)
    is_mended = text >= _SAME_TEXT and _text_likeness(one.answer, other.answer) >= _SAME_TEXT
    return fmean([text, time]) if text == 1 or is_mended else 0.0


def _clip_likeness(one: Subject, other: Subject) -> float:
    """The first cue tells a question on faces from one on voices."""
    time = time_likeness(one, other)
    is_same_form = [item.cue for item in one.evidence[:1]] == [item.cue for item in other.evidence[:1]]
    return time if time >= _SAME_CLIP and is_same_form else 0.0


def evidence_likeness(one: Sequence[Cited], other: Sequence[Cited]) -> float:
    """A question that gift made is known by what it cites."""
    if not (one and other):
        return 0.0
    scores = []
    for own, theirs in ((one, other), (other, one)):
        for at, item in enumerate(own):
            best = max(item_likeness(item, counterpart) for counterpart in theirs)
            must_match = at == 0 or (at < _LEADING_ITEMS and item.cue not in _SUPPORTING)
            if must_match and not best:
                return 0.0
            scores.append(best)
    return fmean(scores)


def item_likeness(one: Cited, other: Cited) -> float:
    if (one.modality, one.cue) != (other.modality, other.cue):
        return 0.0
    time = time_likeness(one, other)
    box = _box_likeness(one.box, other.box) if one.box and other.box else 1.0
    if time < _SAME_TIME or box < _SAME_BOX:
        return 0.0
    quote = _text_likeness(one.quote, other.quote) if one.quote and other.quote else 1.0
    return fmean([time, box, quote]) if quote >= _SAME_QUOTE else 0.0


def time_likeness(one: Timed, other: Timed) -> float:
    union = max(one.end, other.end) - min(one.start, other.start)
    return max(0.0, one.overlap(other) + _JITTER_SECONDS) / (union + _JITTER_SECONDS)


def _box_likeness(one: Sequence[float], other: Sequence[float]) -> float:
    def area(left: float, top: float, right: float, bottom: float) -> float:
        return max(0.0, right - left) * max(0.0, bottom - top)

    shared = area(*map(max, one[:2], other[:2]), *map(min, one[2:], other[2:]))
    union = area(*one) + area(*other) - shared
    return shared / union if union else 1.0


def _text_likeness(one: str | None, other: str | None) -> float:
    return SequenceMatcher(None, (one or "").casefold(), (other or "").casefold(), autojunk=False).ratio()
