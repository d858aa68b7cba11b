"""What a proposing model replies. The JSON Schema that it is held to follows from these types."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from gift.runtime.completions import Body, Completion, strict_schema

Topic = Literal["intent", "sincerity", "sarcasm", "attitude", "relationship", "perspectives"]


def _hint(**keywords: object) -> Meta:
    """It guides the model, and is not enforced on a reply."""
    return Meta(extra_json_schema=keywords)


class Observation(Struct, frozen=True):
    """An event of the scene, said again, so that a misreading shows."""

    id: str
    start: float
    end: float
    event: str
    person: str | None = None
    toward: str | None = None
    quote: str | None = None


class Sighting(Struct, frozen=True):
    start: float
    end: float
    person: str
    action: str


class Proposed(Struct, frozen=True, kw_only=True):
    """`given` is the number of the imported question that it explains."""

    given: int | None = None
    topic: Annotated[Topic, _hint(type="string")]
    question: str
    observations: Annotated[list[Observation], _hint(minItems=1, maxItems=5)]
    sightings: Annotated[list[Sighting], _hint(maxItems=2)] = []
    inferences: Annotated[list[str], _hint(minItems=1, maxItems=2)]
    answer: str


class Unanswerable(Struct, frozen=True):
    given: int
    reason: str


class Look(Struct, frozen=True):
    number: int
    person: str | None = None


class Doubt(Struct, frozen=True):
    number: int
    error: str


class Reply(Struct, frozen=True):
    records: list[Proposed]
    unanswerable: list[Unanswerable] = []
    looks: list[Look] = []
    doubts: list[Doubt] = []


class _Loose(Struct):
    records: list[msgspec.Raw]
    unanswerable: list[Unanswerable] = []
    looks: list[Look] = []
    doubts: list[Doubt] = []


def reply_schema(*, most_records: int, sees: bool, has_given: bool, has_looks: bool, has_doubts: bool) -> Body:
    """Without the parts that this request has no use for."""
    schema = strict_schema(Reply)
    schema["properties"]["records"]["maxItems"] = most_records
    proposed = schema["$defs"]["Proposed"]
    optional = [
        (sees, proposed, "sightings", "Sighting"),
        (has_given, proposed, "given", None),
        (has_given, schema, "unanswerable", "Unanswerable"),
        (has_looks, schema, "looks", "Look"),
        (has_doubts, schema, "doubts", "Doubt"),
    ]
    for is_needed, owner, field, definition in optional:
        if not is_needed:
            del owner["properties"][field]
            owner["required"].remove(field)
            schema["$defs"].pop(definition, None)
    return schema


def read_reply(completion: Completion) -> tuple[Reply, list[str]]:
    """All that is sound in it, and what was wrong with the rest."""
    if fault := completion.fault:
        return Reply([]), [fault]
    try:
        loose = msgspec.json.decode(completion.json_text, type=_Loose)
    except msgspec.DecodeError as error:
        return Reply([]), [f"the reply does not fit its schema: {error}"]
    records, faults = [], []
    for number, raw in enumerate(loose.records, 1):
        try:
            records.append(msgspec.json.decode(raw, type=Proposed))
        except msgspec.DecodeError as error:
            faults.append(f"record {number} of the reply does not fit its schema: {error}")
    return Reply(records, loose.unanswerable, loose.looks, loose.doubts), faults
