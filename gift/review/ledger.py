"""The decisions of a review, each on disk before it is confirmed."""

import fcntl
import os
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from gift.runtime.errors import GiftError
from gift.runtime.statistics import Estimate, proportion
from gift.schemas.reviews import REVIEW_FILE, Decision, parse_log, standing


class Ledger:
    def __init__(self, folder: Path) -> None:
        self._path = folder / REVIEW_FILE
        self.decisions = standing(parse_log(self._path.read_bytes() if self._path.exists() else b""))
        self._undoable: list[tuple[Decision, Decision | None]] = []

    def decide(self, **fields: Any) -> None:
        decision = Decision(time=datetime.now(UTC).isoformat(timespec="seconds"), **fields)
        earlier = self.decisions.get(decision.record_id)
        self._append(decision)
        self._undoable.append((decision, earlier))

    def undo(self) -> str | None:
        """Takes back the last decision of this sitting, and gives its record's id."""
        if not self._undoable:
            return None
        last, earlier = self._undoable[-1]
        self._append(earlier or msgspec.structs.replace(last, verdict="cleared", instruction=None, response=None))
        self._undoable.pop()
        return last.record_id

    def true_share(self) -> Estimate:
        """Of the records drawn at random. One that needed an edit was not true as generated."""
        drawn = [decision for decision in self.decisions.values() if decision.sampled]
        return proportion(sum(decision.verdict == "accepted" for decision in drawn), len(drawn))

    def _append(self, decision: Decision) -> None:
        try:
            with self._path.open("a+b") as file:
                fcntl.flock(file, fcntl.LOCK_EX)
                _end_last_line(file)
                file.write(msgspec.json.encode(decision) + b"\n")
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise GiftError(f"Not saved: {self._path}: {error.strerror}") from error
        self.decisions = standing([*self.decisions.values(), decision])


def _end_last_line(file: Any) -> None:
    """A crash may have left half a line, and an editor a whole one without its end."""
    start = file.seek(max(0, file.seek(0, os.SEEK_END) - (1 << 20)))
    whole, _, tail = file.read().rpartition(b"\n")
    if tail and parse_log(tail):
        file.write(b"\n")
    elif tail:
        file.truncate(start + len(whole) + bool(whole))
