"""Checks values against the JSON Schemas."""

import functools
from typing import Any

import msgspec

from gift.schemas.json_schemas import schema


@functools.cache
def _validator(name: str) -> Any:
    from jsonschema import Draft202012Validator

    return Draft202012Validator(schema(name))


def first_fault(name: str, value: object) -> str | None:
    """Where and how the value breaks the named schema, or None."""
    plain = msgspec.to_builtins(value, builtin_types=[bytes])
    if name == "clip":
        # Bytes have no JSON form, and vectors are typed by Arrow; checking 25,000 floats a clip would add nothing.
        stand_ins = {"frames": [""] * len(plain["frames"]), "embeddings": [row[:1] for row in plain["embeddings"]]}
        plain = plain | stand_ins | {key: plain[key] and "" for key in ("audio", "preview")}
    error = next(_validator(name).iter_errors(plain), None)
    return f"{error.json_path}: {error.message[:200]}" if error else None
