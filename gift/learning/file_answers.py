"""A file of answers from any model: written with the cases to answer, and read when they are filled in."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import msgspec

from gift.learning.case_media import CaseMedia
from gift.learning.cases import ALL, FOR_ANY_MODEL, Case, Reply
from gift.runtime import storage
from gift.runtime.errors import InputError, UsageError
from gift.schemas.dataset import Dataset
from gift.transforms.engine.notices import say
from gift.transforms.ingest.text.tables import Table

_NAME_LENGTH = 16


def write_cases(file: Path, cases: Sequence[Case], media: CaseMedia) -> None:
    """Media are named by their content, so that a name does not tell the right clip from a wrong one."""
    folder = file.with_name(f"{file.stem}-media")
    if file.suffix != ".jsonl":
        raise UsageError(f"{file} should end in .jsonl.")
    if taken := [path for path in (file, folder) if path.exists()]:
        raise UsageError(f"{taken[0]} is there already. Move it away, or name another file.")
    folder.mkdir(parents=True)

    def stored(data: bytes, suffix: str) -> str:
        path = folder / f"{hashlib.sha256(data).hexdigest()[:_NAME_LENGTH]}.{suffix}"
        path.write_bytes(data)
        return f"{folder.name}/{path.name}"

    def row(case: Case) -> dict[str, object]:
        shown = media(case)
        return {
            "id": case.record.id,
            "condition": case.condition,
            "prompt": shown.prompt,
            "frames": [{"time": frame.time, "path": stored(frame.jpeg, "jpg")} for frame in shown.frames],
            "audio": shown.wave and stored(shown.wave, "wav"),
            "answer": None,
        }

    storage.write(storage.absolute(file), msgspec.json.Encoder().encode_lines(map(row, cases)))


def read_answers(file: Path, dataset: Dataset) -> tuple[list[Case], list[Reply]]:
    """The file names its own records. A row that cannot be used is an error, before anything is scored."""
    answers: dict[tuple[str, str], tuple[str, str | None]] = {}
    table = Table(storage.absolute(file), ["id", "answer"])
    try:
        for row in table:
            try:
                key = row.text("id"), row.optional("condition") or ALL
                if key[1] not in FOR_ANY_MODEL:
                    raise InputError(f"its condition {key[1]!r} is none of: {'; '.join(FOR_ANY_MODEL)}")
                if key in answers:
                    raise InputError(f"it repeats {answers[key][0]}")
                answers[key] = row.place, row.optional("answer")
            except InputError as error:
                raise InputError(f"{row.place}: {error}") from error
    except InputError as error:
        raise InputError(f"Cannot read {file}: {error}") from error
    say(table.notices)
    wanted = {record_id for record_id, _ in answers}
    records = {record.id: record for record in dataset.records() if record.id in wanted}
    cases, replies = [], []
    for (record_id, condition), (place, answer) in answers.items():
        if record_id not in records:
            raise InputError(f"Cannot read {file}: {place}: {dataset.location} has no record {record_id}")
        cases.append(Case(records[record_id], condition, None, None, None))
        replies.append(Reply(answer, None if answer else f"{place} of {file} has no answer"))
    return cases, replies
