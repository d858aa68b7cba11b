"""The JSON Schemas, derived from the types. `make schemas` writes them into json/ for other programs."""

import functools
import json
from pathlib import Path
from typing import Any

import msgspec

from gift.schemas.types import FORMAT_VERSION, Clip, Evidence, Failure, Manifest, Record, Rejected

Schema = dict[str, Any]
FOLDER = Path(__file__).with_name("json")
TYPES: dict[str, type] = {
    "clip": Clip,
    "evidence": Evidence,
    "record": Record,
    "rejected": Rejected,
    "failure": Failure,
    "manifest": Manifest,
}
_OPTIONS_HAVE_AN_ANSWER = {
    "if": {"properties": {"options": {"type": "null"}}},
    "then": {"properties": {"answer_index": {"type": "null"}}},
    "else": {"properties": {"answer_index": {"type": "integer"}}},
}


@functools.cache
def schema(name: str) -> Schema:
    (root,), definitions = msgspec.json.schema_components([TYPES[name]], ref_template="{name}")
    heading = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"gift {name}, format {FORMAT_VERSION}",
    }
    conditions = _OPTIONS_HAVE_AN_ANSWER if name == "record" else {}
    return heading | _as_columns(root, definitions) | conditions


def as_text(name: str) -> str:
    return json.dumps(schema(name), indent=1) + "\n"


def _as_columns(node: Schema, definitions: dict[str, Schema]) -> Schema:
    """msgspec's schema as a table has it: nothing by reference, every field present, and null as a second type."""
    own = {key: value for key, value in node.items() if key not in ("$ref", "anyOf", "title", "default")}
    if "$ref" in node:
        return _as_columns(definitions[node["$ref"]], definitions) | own
    if "anyOf" in node:
        (present,) = (_as_columns(option, definitions) for option in node["anyOf"] if option != {"type": "null"})
        choices = {"enum": [*present["enum"], None]} if "enum" in present else {}
        return present | own | choices | {"type": [present["type"], "null"]}
    if "enum" in own:
        own["type"] = "string"
    if "items" in own:
        own["items"] = _as_columns(own["items"], definitions)
    if "properties" in own:
        own["properties"] = {name: _as_columns(field, definitions) for name, field in own["properties"].items()}
        own["required"] = list(own["properties"])
        own["additionalProperties"] = False
    return own


if __name__ == "__main__":
    for type_name in TYPES:
        (FOLDER / f"{type_name}.json").write_text(as_text(type_name))
