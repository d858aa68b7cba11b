"""A model's judgements of records. Each is of one wording, so it does not carry over to a record that has changed."""

from pathlib import Path

import msgspec

OF_THE_RULES = Path(__file__).with_name("judgements.jsonl")


class Judgement(msgspec.Struct):
    """`is_true` is None where the record cannot be judged."""

    id: str
    is_true: bool | None
    is_clear_who: bool
    is_worth_asking: bool


def read_judgements(path: Path) -> dict[str, Judgement]:
    return {row.id: row for row in msgspec.json.Decoder(Judgement).decode_lines(path.read_bytes())}
