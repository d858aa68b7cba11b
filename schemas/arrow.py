"""Arrow schemas, derived from the JSON Schemas."""

import functools
from typing import Any

import pyarrow as pa

from gift.schemas.json_schemas import schema

_SCALARS = {"string": pa.string(), "integer": pa.int64(), "number": pa.float64(), "boolean": pa.bool_()}


def row_schema_name(table: str) -> str:
    return {"clips": "clip", "rejected": "rejected"}.get(table, "record")


@functools.cache
def arrow_schema(table: str) -> pa.Schema:
    return pa.schema(list(_arrow_type(schema(row_schema_name(table)))))


def _arrow_type(node: dict[str, Any]) -> pa.DataType:
    kind = node["type"][0] if isinstance(node["type"], list) else node["type"]
    if kind == "object":
        return pa.struct([(name, _arrow_type(child)) for name, child in node["properties"].items()])
    if kind == "array":
        return pa.list_(_arrow_type(node["items"]))
    if "contentMediaType" in node:
        return pa.binary()
    return pa.float32() if node.get("format") == "float" else _SCALARS[kind]
