"""People's decisions on records: an append-only log, in which each reviewer's last line on a record counts."""

from collections.abc import Iterable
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
_PRECEDENCE = ("accepted", "edited", "rejected")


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
    corrections: list[str] = []


class Decision(Struct, frozen=True, kw_only=True):
    """`cleared` takes a decision back. `sampled` marks one made on the random sample.

    A rejection keeps the text of an edit before it, so that accepting again brings that back.
    """

    format_version: int = FORMAT_VERSION
    record_id: str
    source_id: str
    verdict: Verdict
    instruction: str | None = None
    response: str | None = None
    sampled: bool = False
    time: str
    subject: Subject | None = None
    by: str | None = None  # Format 1 named nobody.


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


def judgements(log: Iterable[Decision]) -> list[Decision]:
    """Each reviewer's decision on each record, the oldest first."""
    latest: dict[tuple[str, str | None], Decision] = {}
    for decision in log:
        latest.pop((decision.record_id, decision.by), None)
        latest[decision.record_id, decision.by] = decision
    return [decision for decision in latest.values() if decision.verdict != "cleared"]


def precedence(decision: Decision) -> tuple[int, str]:
    """Of the decisions on one record, whoever made them, the greatest holds."""
    return _PRECEDENCE.index(decision.verdict), decision.time
