"""A question and its written answer, as a record."""

from gift.runtime.hashing import digest
from gift.schemas.types import Author, Evidence, LabelledBy, Provenance, Record
from gift.transforms.clip import ClipView
from gift.transforms.elements import Question
from gift.transforms.generate.writer import Draft

COMPOSER = "composer@1"


def record_of(clip: ClipView, question: Question, draft: Draft, writer: str, keep_options: bool = False) -> Record:
    source = question.annotation
    choice = source if keep_options and source and source.answer_index is not None else None
    times = clip.timeline.frame_times
    inside = [at for at, time in enumerate(times) if question.target and question.target.holds(time)]
    cited = [clip.evidence[name] for name in question.evidence_ids]
    return Record(
        id=digest(clip.ref.clip_id, question.kind, question.task, question.text, draft.response, length=20),
        kind=question.kind,
        task=question.task,
        split=clip.split,
        clip_id=clip.ref.clip_id,
        modalities=question.modalities,
        instruction=question.text,
        response=draft.response,
        answer=question.answer or draft.answer,
        label=question.label,
        options=choice.options if choice else None,
        answer_index=choice.answer_index if choice else None,
        evidence_ids=question.evidence_ids,
        target_frames=inside or None,
        reactions=draft.reactions,
        steps=draft.steps,
        provenance=_provenance(question, cited, question.told.writer if question.told else writer),
    )


def _provenance(question: Question, cited: list[Evidence], writer: str) -> Provenance:
    source = question.annotation
    is_labelled = not question.told and bool(cited) and cited[0].labelled_by == "corpus"
    is_given = is_labelled or bool(source and (source.answer or source.reactions))
    is_open = bool(question.told) or (question.answer is None and question.kind != "traits" and writer != COMPOSER)
    is_relabelled = question.kind == "traits" and cited[0].labelled_by == "reviewer"
    labelled_by: LabelledBy = "corpus" if is_given else "reviewer" if is_relabelled else "model"
    asked_by: Author = "people" if source and source.question else "rules"
    return Provenance(
        writer,
        sorted({item.origin for item in cited}),
        labelled_by,
        question_origin=source.origin if source else None,
        licence=source.licence if source else cited[0].licence if is_labelled else None,
        asked_by="model" if question.told and not source else asked_by,
        answered_by="people" if is_given else "model" if is_open else "rules",
        corrections=sorted({name for item in cited for name in item.corrections or ()}) or None,
    )
