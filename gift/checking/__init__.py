"""Holds anyone's statements against a dataset's scenes."""

import os

import msgspec
from msgspec import Struct

from gift.checking.scenes import Scenes
from gift.runtime import storage
from gift.runtime.errors import InputError, UsageError
from gift.schemas.types import Step, Verdict
from gift.transforms.claims.lookup import verdict_of
from gift.transforms.engine.notices import say
from gift.transforms.ingest.importers.rows import MAX_TEXT, row_span
from gift.transforms.ingest.listing import MEDIA_COLUMNS, media_name
from gift.transforms.ingest.text.table_rows import Row
from gift.transforms.ingest.text.tables import Table
from gift.transforms.verify.free_text.reading import Reading


class Checked(Struct, frozen=True, kw_only=True):
    """One row's verdict. `error` says why a row could not be checked at all."""

    video: str | None = None
    question: str | None = None
    response: str | None = None
    verdict: Verdict = "unverified"
    steps: list[Step] = []
    error: str | None = None


def check(
    dataset: str | os.PathLike[str], statements: str | os.PathLike[str], *, to: str | os.PathLike[str] | None = None
) -> list[Checked]:
    """A verdict for each row of `statements`, a table with `video` and `response`. `to` is a JSONL file to write."""
    table, target = storage.absolute(statements), to and storage.absolute(to)
    if target == table:
        raise UsageError(f"{statements} is being checked; write the verdicts to another file.")
    scenes = Scenes(os.fspath(dataset))
    if target and scenes.owns(target):
        raise UsageError(f"{to} is one of the dataset's own files; write the verdicts to another.")
    rows = Table(table, ["|".join(MEDIA_COLUMNS), "response"])
    try:
        checked = [_checked(row, scenes, os.fspath(statements)) for row in rows]
    except InputError as error:
        raise InputError(f"Cannot read {statements}: {error}") from error
    say(rows.notices + rows.unused_columns("video, response, question, start, end"))
    if target:
        storage.write(target, msgspec.json.Encoder().encode_lines(checked))
    return checked


def _checked(row: Row, scenes: Scenes, file_name: str) -> Checked:
    result = Checked()
    try:
        result = Checked(video=media_name(row), question=row.optional("question"), response=row.optional("response"))
        response, question = row.text("response"), result.question or ""
        if max(len(response), len(question)) > MAX_TEXT:
            raise InputError(f"its text is over {MAX_TEXT} characters long")
        reading = Reading(scenes.checker(media_name(row), **row_span(row)))
    except InputError as error:
        return msgspec.structs.replace(result, error=f"{file_name}, {row.place}: {error}")
    steps = reading.answer(question, response)
    return msgspec.structs.replace(result, verdict=verdict_of(step.verdict for step in steps), steps=steps)
