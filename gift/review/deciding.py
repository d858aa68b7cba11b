"""What a reviewer sees of a record, and what their decision on it becomes."""

from typing import Annotated, Any, Literal

import msgspec

from gift.review.catalogue import Catalogue
from gift.review.ledger import Ledger
from gift.schemas.ids import source_of
from gift.schemas.reviews import Decision
from gift.schemas.types import Record
from gift.transforms.decisions.applying import reviewed_open_form
from gift.transforms.decisions.placing import Decided, own_text

Text = Annotated[str, msgspec.Meta(pattern=r"\S")]


class Conflict(Exception):
    """The page that asks shows something that is no longer so."""


class Submitted(msgspec.Struct, forbid_unknown_fields=True):
    """`seen` is the question and the response that were on the page."""

    record_id: str
    verdict: Literal["accepted", "rejected", "edited", "cleared"]
    instruction: Text | None = None
    response: Text | None = None
    sampled: bool = False
    by: Text | None = None
    seen: tuple[str, str] | None = None


def as_edited(record: Record, decision: Decision | None) -> Record:
    edit = decision and own_text(decision)
    if not (edit and (edit.instruction or edit.response)):
        return record
    return reviewed_open_form(record, Decided(msgspec.structs.replace(edit, verdict="edited")))


def record_view(record: Record, reviewer: str, ledger: Ledger) -> dict[str, Any]:
    """Others' verdicts are shown only once this reviewer has their own, so that agreement means something."""
    decision = ledger.of(reviewer).get(record.id)
    others = [other for other in ledger.by_record.get(record.id, []) if other.by not in (reviewer, None)]
    return {
        "record": record,
        "shown": as_edited(record, decision),
        "decision": decision and own_text(decision),
        "others": [{"by": other.by, "verdict": other.verdict if decision else None} for other in others],
    }


def decide(submitted: Submitted, reviewer: str, catalogue: Catalogue, ledger: Ledger) -> None:
    """An edit outlives any later verdict, until it is taken back. One that changes nothing is no decision."""
    if (submitted.verdict == "edited") != bool(submitted.instruction or submitted.response):
        raise ValueError("An edit, and only an edit, carries new text.")
    record, earlier = catalogue.record(submitted.record_id), ledger.of(reviewer).get(submitted.record_id)
    shown = as_edited(record, earlier)
    if submitted.seen not in (None, (shown.instruction, shown.response)):
        raise Conflict("This record was edited in another tab. It is shown now as it stands; decide again.")
    instruction = _changed(submitted.instruction or shown.instruction, record.instruction)
    response = _changed(submitted.response or shown.response, record.response)
    verdict = submitted.verdict
    if verdict == "edited" and not (instruction or response):
        if shown == record:
            return
        verdict = "cleared"  # Edited back to what it was.
    if verdict == "cleared":
        instruction = response = None
    elif verdict == "accepted" and (instruction or response):
        verdict = "edited"
    ledger.decide(
        record_id=record.id,
        source_id=source_of(record.clip_id),
        verdict=verdict,
        instruction=instruction,
        response=response,
        sampled=submitted.sampled or bool(earlier and earlier.sampled),
        subject=catalogue.subject(record),
        by=reviewer,
    )


def _changed(text: str, generated: str) -> str | None:
    return None if text.split() == generated.split() else text.strip()
