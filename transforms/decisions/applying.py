"""What a decision does to its record, and how that is undone."""

from msgspec.structs import asdict, replace

from gift.schemas.reasons import Reason
from gift.schemas.types import Record, Review, rejected
from gift.transforms.decisions.edited_answer import with_response
from gift.transforms.decisions.placing import Decided, own_text


def reviewed_open_form(record: Record, decided: Decided) -> Record:
    decision = decided.withdrawal or decided.on_open
    if decision is None:
        return record
    if decision.verdict == "rejected":
        return rejected(replace(record, review=Review("rejected")), Reason.REVIEW, "a person rejected it")
    if decision.verdict == "accepted":
        return replace(record, review=Review("accepted"))
    edit = own_text(decision)
    original = record.instruction, record.response, record.answer, record.label, record.steps
    review = Review("edited", *original, record.options, record.answer_index)
    edited = with_response(record, edit.response or record.response)
    return replace(edited, instruction=edit.instruction or record.instruction, review=review)


def reviewed_choice_form(record: Record, decided: Decided) -> Record:
    """An acceptance does not cover options that came after it."""
    if decided.on_choice is None:
        return record
    subject = decided.on_choice.subject
    if subject and not set(record.options or ()) <= set(subject.twin_options or ()):
        return record
    return replace(record, review=Review("accepted"))


def as_generated(row: Record) -> Record:
    """A stored row without people's decisions, or the reason that it was set aside for."""
    record = Record(**{name: value for name, value in asdict(row).items() if name in Record.__struct_fields__})
    review = record.review
    if review is None or review.verdict != "edited":
        return replace(record, review=None)
    if review.original_options:
        record = replace(record, options=review.original_options, answer_index=review.original_answer_index)
    return replace(
        record,
        instruction=review.original_instruction or record.instruction,
        response=review.original_response or record.response,
        answer=review.original_answer or record.answer,
        label=review.original_label or record.label,
        steps=review.original_steps or record.steps,
        review=None,
    )
