"""Every reviewer's decisions, as the log has them now: another server may be writing to it too."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from gift.review.appending import append_lines, now, size_of
from gift.review.findings import by_record
from gift.review.log import read_log
from gift.schemas.reviews import REVIEW_FILE, Decision, judgements, precedence


class Ledger:
    """`homes` has the present id of each record that was judged under another."""

    def __init__(self, folder: Path, homes: Mapping[str, str] | None = None) -> None:
        self._folder, self._path = folder, folder / REVIEW_FILE
        self._homes = dict(homes or {})
        self._undoable: defaultdict[str | None, list[tuple[Decision, list[Decision]]]] = defaultdict(list)
        self._size = -1
        self.refresh()

    def refresh(self) -> None:
        if (size := size_of(self._path)) != self._size:
            self._size = size
            self._keep(read_log(str(self._folder)))

    @property
    def decisions(self) -> dict[str, Decision]:
        """The one that holds, by record."""
        return {record_id: max(own, key=precedence) for record_id, own in self.by_record.items()}

    def of(self, reviewer: str | None) -> dict[str, Decision]:
        """By record. A decision that names nobody is anyone's to change."""
        own = {name: [d for d in all_ if d.by in (reviewer, None)] for name, all_ in self.by_record.items()}
        return {name: max(decisions, key=precedence) for name, decisions in own.items() if decisions}

    def decide(self, **fields: Any) -> None:
        """It replaces whatever its reviewer had decided on that record, under any id."""
        decision = Decision(time=now(), **fields)
        earlier = [other for other in self.by_record.get(decision.record_id, []) if other.by in (decision.by, None)]
        others = [other for other in earlier if (other.record_id, other.by) != (decision.record_id, decision.by)]
        self._append([*map(_cleared, others), decision])
        self._undoable[decision.by].append((decision, earlier))

    def undo(self, reviewer: str | None = None) -> str | None:
        """Takes back their last decision of this sitting, and gives its record's id."""
        if not (undoable := self._undoable[reviewer]):
            return None
        last, earlier = undoable[-1]
        self._append([_cleared(last), *earlier])
        undoable.pop()
        return last.record_id

    def _append(self, lines: list[Decision]) -> None:
        self._size += append_lines(self._path, lines)
        self._keep([*self._judgements, *lines])

    def _keep(self, log: list[Decision]) -> None:
        self._judgements = judgements(log)
        self.by_record = by_record(self._judgements, self._homes)


def _cleared(decision: Decision) -> Decision:
    return replace(decision, verdict="cleared", instruction=None, response=None, subject=None)
