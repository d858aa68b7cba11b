"""A clip's records, after the corpus-wide choices and people's decisions."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from gift.schemas.ids import choice_form_id
from gift.schemas.types import Record, rejected
from gift.transforms.decisions.applying import reviewed_choice_form, reviewed_open_form
from gift.transforms.decisions.placing import Decided
from gift.transforms.elements import Verified
from gift.transforms.select.choosing import Choice


def record_rows(verified: Verified, choices: Sequence[Choice], decided: Mapping[str, Decided]) -> Iterator[Record]:
    """Kept records, and Rejected ones."""
    yield from verified.rejected
    by_record = {choice.record_id: choice for choice in choices}
    for record in verified.kept:
        choice = by_record.get(None) or by_record.get(record.id) or Choice(record.id)
        if choice.reason:
            yield rejected(record, choice.reason, choice.detail)
            continue
        own = decided.get(record.id, Decided())
        open_form = _open_form(record, choice)
        yield reviewed_open_form(open_form, own)
        if choice.options:
            yield reviewed_choice_form(_choice_form(open_form, choice.options), own)


def _open_form(record: Record, choice: Choice) -> Record:
    if choice.composite:
        own_frames = [at for at, part in enumerate(choice.composite) if part.clip_id == record.clip_id]
        record = replace(record, composite=choice.composite, target_frames=own_frames)
    return replace(record, twin_group=choice.twin_group)


def _choice_form(record: Record, options: list[str]) -> Record:
    index = options.index(record.answer or "")
    return replace(record, id=choice_form_id(record.id), options=options, answer_index=index)
