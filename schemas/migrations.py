"""Brings what an earlier release stored up to the present format, as it is read.

Format 2 only adds fields to format 1. They become null: nothing is invented to fill them, so a format 1 clip keeps
its track ids and has no `people`. The manifest, the review log and a work folder's plan decode as they are.
"""

from collections.abc import Sequence

import pyarrow as pa

from gift.schemas.arrow import arrow_schema


def migrate_rows(rows: pa.Table, table: str, columns: Sequence[str] | None = None) -> pa.Table:
    """The named columns, or all, with every field of the present format."""
    current = arrow_schema(table)
    fields = [current.field(name) for name in columns or current.names]
    arrays = []
    for field in fields:
        if field.name in rows.column_names:
            arrays.append(rows[field.name].cast(field.type))  # A cast fills a struct's new fields with null.
        else:
            arrays.append(pa.nulls(len(rows), field.type))
    return pa.Table.from_arrays(arrays, schema=pa.schema(fields))
