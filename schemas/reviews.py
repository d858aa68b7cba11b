"""People's decisions on records: an append-only log beside the dataset, in which a record's last line counts."""

from typing import Literal

import msgspec
from msgspec import Struct

from gift.runtime.errors import GiftError

REVIEW_FILE = "reviews.jsonl"
FORGOTTEN_FILE = "forgotten.txt"


class Decision(Struct, frozen=True, kw_only=True):
    """`cleared` takes a decision back. `sampled` marks one made on a random draw, which alone can estimate a share."""

    format_version: int = 1
    record_id: str
    source_id: str
    verdict: Literal["accepted", "rejected", "edited", "cleared"]
    instruction: str | None = None
    response: str | None = None
    sampled: bool = False
    time: str


def parse_log(data: bytes) -> list[Decision]:
    *lines, last = data.removeprefix(b"\xef\xbb\xbf").split(b"\n")
    log = []
    for number, line in enumerate([*lines, last], 1):
        try:
            if line.strip():
                log.append(msgspec.json.decode(line, type=Decision))
        except msgspec.MsgspecError as error:
            if number <= len(lines):  # A last line without its end was cut off as it was written, and never confirmed.
                raise GiftError(f"{REVIEW_FILE}, line {number}: {error}. Mend or remove that line.") from error
    return log


def standing(log: list[Decision]) -> dict[str, Decision]:
    latest = {decision.record_id: decision for decision in log}
    return {record_id: decision for record_id, decision in latest.items() if decision.verdict != "cleared"}
