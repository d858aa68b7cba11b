"""People's decisions on records: an append-only log beside the dataset, in which a record's last line counts."""

from typing import Literal, TypeVar

import msgspec
from msgspec import Struct

from gift.runtime.errors import GiftError
from gift.schemas.types import FORMAT_VERSION, Timed

T = TypeVar("T")
REVIEW_FILE = "reviews.jsonl"
SUBJECT_FILE = "review-subjects.jsonl"
FORGOTTEN_FILE = "forgotten.txt"
Verdict = Literal["accepted", "rejected", "edited", "cleared"]


class Cited(Timed, frozen=True, kw_only=True, omit_defaults=True):
    """A piece of evidence without the ids and names that a rebuild may change."""

    modality: str
    cue: str
    label: str
    box: list[float] = []
    quote: str | None = None


class Subject(Timed, frozen=True, kw_only=True, omit_defaults=True):
    """The record that a decision was made on, by which its successor is known. The span is its clip's.

    `twin_options` marks a twin's multiple-choice form. `lookalikes` are the records that stood beside it and could be
    taken for it, so that the decision does not pass to one of those. `answer_box` is the face that the label
    refers to, where the answer is a person.
    """

    kind: str
    task: str
    is_imported: bool
    instruction: str
    response: str
    answer: str | None
    label: str | None
    writer: str
    evidence: list[Cited]
    twin_options: list[str] | None = None
    lookalikes: list["Subject"] = []
    answer_box: list[float] = []


class Decision(Struct, frozen=True, kw_only=True):
    """`cleared` takes a decision back. `sampled` marks one made on a random draw, which alone can estimate a share."""

    format_version: int = FORMAT_VERSION
    record_id: str
    source_id: str
    verdict: Verdict
    instruction: str | None = None
    response: str | None = None
    sampled: bool = False
    time: str
    subject: Subject | None = None


class SavedSubject(Struct, frozen=True):
    """For a decision that was logged without its subject, as format 1's were."""

    record_id: str
    source_id: str
    subject: Subject


def parse_lines(data: bytes, kind: type[T], file_name: str) -> list[T]:
    *lines, last = data.removeprefix(b"\xef\xbb\xbf").split(b"\n")
    entries = []
    for number, line in enumerate([*lines, last], 1):
        try:
            if line.strip():
                entries.append(msgspec.json.decode(line, type=kind))
        except (msgspec.MsgspecError, UnicodeError) as error:
            if number <= len(lines):  # A last line without its end was cut off as it was written, and never confirmed.
                raise GiftError(f"{file_name}, line {number}: {error}. Mend or remove that line.") from error
    return entries


def parse_log(data: bytes) -> list[Decision]:
    return parse_lines(data, Decision, REVIEW_FILE)


def standing(log: list[Decision]) -> dict[str, Decision]:
    """By record id, the oldest first."""
    latest: dict[str, Decision] = {}
    for decision in log:
        latest.pop(decision.record_id, None)
        latest[decision.record_id] = decision
    return {record_id: decision for record_id, decision in latest.items() if decision.verdict != "cleared"}
