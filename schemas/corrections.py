"""People's corrections to scenes: an append-only log beside the dataset.

A correction names faces, turns and evidence by where and when they are, since a rebuild may change their ids.
"""

from collections.abc import Iterable

from msgspec import Struct

from gift.schemas.reviews import Cited
from gift.schemas.types import FORMAT_VERSION, Action, Span

CORRECTION_FILE = "corrections.jsonl"


class Mark(Struct, frozen=True, omit_defaults=True):
    """A face at a moment; or, without a box, whoever is heard then."""

    time: float
    box: list[float] = []


class Correction(Struct, frozen=True, kw_only=True):
    """A later line with the same `id` replaces it, as one that `is_taken_back` does.

    | action | reads |
    |---|---|
    | merge | `other` becomes `person` |
    | split | the tracks at `other` leave `person` |
    | not a person | `person` |
    | reword | `person`, `text`, and the clip's `span` unless it is for the whole source |
    | speaker | the turn in `item` goes to `person`; with none, to someone new or, if `is_unsure`, to nobody |
    | words | the turn in `item`, `text` |
    | relabel, retime, remove | the evidence in `item`; `text` or `span` |
    """

    format_version: int = FORMAT_VERSION
    id: str
    source_id: str
    by: str
    time: str
    action: Action
    summary: str
    person: list[Mark] = []
    other: list[Mark] = []
    item: Cited | None = None
    text: str = ""
    span: Span | None = None
    is_unsure: bool = False
    is_taken_back: bool = False


def latest_lines(log: Iterable[Correction]) -> dict[str, Correction]:
    """By correction id. A later line, such as one that takes it back, replaces an earlier one."""
    return {line.id: line for line in log}


def standing_corrections(log: Iterable[Correction]) -> dict[str, list[Correction]]:
    """By source id, in the order that they were first made."""
    by_source: dict[str, list[Correction]] = {}
    for correction in latest_lines(log).values():
        if not correction.is_taken_back:
            by_source.setdefault(correction.source_id, []).append(correction)
    return by_source
