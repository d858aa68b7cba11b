"""A clip's records, after the corpus-wide choices and people's decisions."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from gift.runtime.hashing import digest
from gift.schemas.reasons import Reason
from gift.schemas.reviews import Decision
from gift.schemas.types import Record, Review, rejected
from gift.transforms.elements import Verified
from gift.transforms.select.choosing import Choice


def record_rows(verified: Verified, choices: Sequence[Choice], decisions: Mapping[str, Decision]) -> Iterator[Record]:
    """Kept records, and Rejected ones."""
    yield from verified.rejected
    by_record = {choice.record_id: choice for choice in choices}
    for record in verified.kept:
        choice = by_record.get(None) or by_record.get(record.id) or Choice(record.id)
        if choice.reason:
            yield rejected(record, choice.reason, choice.detail)
        else:
            yield from (_reviewed(form, decisions.get(form.id)) for form in _forms(record, choice))


def _forms(record: Record, choice: Choice) -> Iterator[Record]:
    if choice.composite:
        own = [at for at, part in enumerate(choice.composite) if part.clip_id == record.clip_id]
        record = replace(record, composite=choice.composite, target_frames=own)
    record = replace(record, twin_group=choice.twin_group)
    yield record
    if choice.options:
        index = choice.options.index(record.answer or "")
        yield replace(record, id=digest(record.id, "choice", length=20), options=choice.options, answer_index=index)


def _reviewed(record: Record, decision: Decision | None) -> Record:
    if decision is None or decision.verdict == "cleared":
        return record
    if decision.verdict == "rejected":
        return rejected(replace(record, review=Review("rejected")), Reason.REVIEW, "a person rejected it")
    if decision.verdict == "accepted":
        return replace(record, review=Review("accepted"))
    response = decision.response or record.response
    # The short answer and its class were the model's, and may no longer be what the response says.
    stale = {} if record.answer and record.answer in response else {"answer": None, "label": None}
    return replace(
        record,
        instruction=decision.instruction or record.instruction,
        response=response,
        review=Review("edited", record.instruction, record.response),
        **stale,
    )
