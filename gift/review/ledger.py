"""The decisions of a review, each on disk before it is confirmed."""

import fcntl
import os
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from gift.review.log import read_log
from gift.runtime.errors import GiftError
from gift.runtime.statistics import Estimate, proportion
from gift.schemas.reviews import REVIEW_FILE, Decision, parse_log, standing
from gift.transforms.decisions.placing import precedence


class Ledger:
    """`homes` has the present id of each record that was judged under another."""

    def __init__(self, folder: Path, homes: Mapping[str, str] | None = None) -> None:
        self._path = folder / REVIEW_FILE
        self._homes = dict(homes or {})
        self._standing = standing(read_log(str(folder)))
        self._undoable: list[tuple[Decision, list[Decision]]] = []
        self.decisions = self._by_record()

    def decide(self, **fields: Any) -> None:
        """It replaces whatever stood on that record, under any id."""
        decision = Decision(time=datetime.now(UTC).isoformat(timespec="seconds"), **fields)
        earlier = [other for other in self._standing.values() if self._home(other) == decision.record_id]
        self._append([*(_cleared(other) for other in earlier if other.record_id != decision.record_id), decision])
        self._undoable.append((decision, earlier))

    def undo(self) -> str | None:
        """Takes back the last decision of this sitting, and gives its record's id."""
        if not self._undoable:
            return None
        last, earlier = self._undoable[-1]
        self._append([_cleared(last), *earlier])
        self._undoable.pop()
        return last.record_id

    def true_share(self) -> Estimate:
        """Of the records drawn at random. One that needed an edit was not true as generated."""
        drawn = [decision for decision in self._standing.values() if decision.sampled]
        return proportion(sum(decision.verdict == "accepted" for decision in drawn), len(drawn))

    def _home(self, decision: Decision) -> str:
        return self._homes.get(decision.record_id, decision.record_id)

    def _by_record(self) -> dict[str, Decision]:
        return {self._home(decision): decision for decision in sorted(self._standing.values(), key=precedence)}

    def _append(self, lines: list[Decision]) -> None:
        try:
            with self._path.open("a+b") as file:
                fcntl.flock(file, fcntl.LOCK_EX)
                _end_last_line(file)
                file.write(msgspec.json.Encoder().encode_lines(lines))
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise GiftError(f"Not saved: {self._path}: {error.strerror}") from error
        self._standing = standing([*self._standing.values(), *lines])
        self.decisions = self._by_record()


def _cleared(decision: Decision) -> Decision:
    return msgspec.structs.replace(decision, verdict="cleared", instruction=None, response=None, subject=None)


def _end_last_line(file: Any) -> None:
    """A crash may have left half a line, and an editor a whole one without its end."""
    start = file.seek(max(0, file.seek(0, os.SEEK_END) - (1 << 20)))
    whole, _, tail = file.read().rpartition(b"\n")
    if tail and parse_log(tail):
        file.write(b"\n")
    elif tail:
        file.truncate(start + len(whole) + bool(whole))
