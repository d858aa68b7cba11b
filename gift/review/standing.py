"""The review log held against a finished dataset. It needs neither the videos nor the work folder."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from gift.review.log import read_log, standing_by_source
from gift.review.source_rows import SourceRows, read_sources, read_twins
from gift.runtime import storage
from gift.schemas.dataset import Dataset
from gift.schemas.ids import choice_form_id
from gift.schemas.reasons import Reason
from gift.schemas.reviews import Decision
from gift.schemas.types import Record, Rejected, rejected
from gift.transforms.decisions.applying import as_generated, reviewed_choice_form, reviewed_open_form
from gift.transforms.decisions.placing import Decided, place


class Standing:
    """`homes` has the row that each decision belongs to, by the id that it was made on.

    `unplaced` are the decisions with no such row. `pending` has, by id, the rows that the shards do not show yet.
    `changed` are the rows that were approved as they were before, and so are up for review again.
    """

    def __init__(self, dataset: Dataset) -> None:
        self.log = read_log(storage.absolute(dataset.location))
        self.homes: dict[str, str] = {}
        self.pending: dict[str, Record] = {}
        self.changed: dict[str, Decision] = {}
        self._dataset = dataset
        self._logged_ids = {decision.record_id for decision in self.log}
        self._leaving: defaultdict[str, set[str]] = defaultdict(set)  # Open forms' ids, by twin group.
        by_source = standing_by_source(self.log)
        self.sources = read_sources(dataset, {decision.source_id for decision in self.log})
        for source_id, source in self.sources.items():
            placed = place(by_source.get(source_id, []), list(source.open_forms), source.subjects)
            for record_id in source.open_forms:
                self._settle(source, record_id, placed.get(record_id, Decided()))
        self._shrink_twin_groups()
        self.decisions = [decision for own in by_source.values() for decision in own]
        self.unplaced = [decision for decision in self.decisions if decision.record_id not in self.homes]

    def counts(self) -> dict[str, int]:
        """`followed` are those of the applied whose record has another id than when it was judged."""
        followed = [old for old, new in self.homes.items() if old not in (new, choice_form_id(new))]
        return {"applied": len(self.homes), "followed": len(followed), "unplaced": len(self.unplaced)}

    def _settle(self, source: SourceRows, record_id: str, decided: Decided) -> None:
        row = source.rows[record_id]
        choice_row = source.rows.get(choice_form_id(record_id))
        if _was_dropped_by_gift(row):  # A rejection has its wish, and any other decision has no record.
            self._house([d for d in decided.decisions if d.verdict == "rejected"], record_id)
            return
        if choice_row and _was_dropped_by_gift(choice_row):
            choice_row = None
        for decision in decided.outranked:
            is_on_choice = choice_row and decision.subject and decision.subject.twin_options
            self._house([decision], choice_form_id(record_id) if is_on_choice else record_id)
        if decided.lapsed and not decided.decisions:
            self.changed[record_id] = decided.lapsed[-1]
        if decided.withdrawal:
            self._house(decided.decisions, record_id)
            if choice_row and choice_row.twin_group:
                self._leaving[choice_row.twin_group].add(record_id)
                self._house([decided.on_choice], choice_row.id)
            self._update(row, reviewed_open_form(replace(as_generated(row), twin_group=None), decided))
            return
        self._house([decided.on_open], record_id)
        # A dataset may have come without its log, so a review is undone only where the log says so.
        if decided.on_open or record_id in self._logged_ids:
            self._update(row, reviewed_open_form(as_generated(row), decided))
        if choice_row and (decided.on_choice or choice_row.id in self._logged_ids):
            reviewed = reviewed_choice_form(as_generated(choice_row), decided)
            self._house([decided.on_choice] if reviewed.review else [], choice_row.id)
            self._update(choice_row, reviewed)

    def _house(self, decisions: Sequence[Decision | None], row_id: str) -> None:
        self.homes |= {decision.record_id: row_id for decision in decisions if decision}

    def _update(self, stored: Record, wanted: Record) -> None:
        if _as_users_see_it(wanted) != _as_users_see_it(stored):
            self.pending[stored.id] = wanted

    def _shrink_twin_groups(self) -> None:
        """The answer of a record that leaves is no option any more, so each that stays is still right once."""
        members = defaultdict(list)
        for row in read_twins(self._dataset, list(self._leaving)):
            if not _was_dropped_by_gift(row):
                members[row.twin_group or ""].append(row)
        for group, rows in members.items():
            self.pending |= {row.id: row for row in self._regrouped(rows, self._leaving[group])}

    def _regrouped(self, stored: Sequence[Record], leaving: set[str]) -> Iterator[Record]:
        rows = {row.id: self.pending.get(row.id, row) for row in stored}
        pairs = [(rows[name], rows[choice_form_id(name)]) for name in rows if choice_form_id(name) in rows]
        answers = {choice_form.answer for open_form, choice_form in pairs if open_form.id not in leaving}
        for open_form, choice_form in pairs:
            if open_form.id in leaving or len(answers) < 2:
                yield replace(open_form, twin_group=None)
                detail = "a person rejected or rewrote it, or the last of its twins"
                yield rejected(as_generated(choice_form), Reason.TWIN_WITHDRAWN, detail)
            else:
                options = [option for option in choice_form.options or () if option in answers]
                yield replace(choice_form, options=options, answer_index=options.index(choice_form.answer or ""))


def _was_dropped_by_gift(row: Record) -> bool:
    return isinstance(row, Rejected) and row.reason != Reason.REVIEW


def _as_users_see_it(row: Record) -> tuple[object, ...]:
    """Format 1 kept less of an edit's original, which is no reason to write it again."""
    return type(row), row.instruction, row.response, row.twin_group, row.review and row.review.verdict
