"""Gives each decision on one source its record: the one with its id, or else that record's successor."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from gift.schemas.ids import choice_form_id
from gift.schemas.reviews import Decision, Subject, precedence
from gift.transforms.decisions.likeness import claims_the_same, likeness

_Place = tuple[str, str, str | None]  # An open form's id, which of its forms, and the reviewer.


class Decided(Struct, frozen=True):
    """The decisions on one record: on its open form, and on the multiple-choice form that it has as a twin.

    `outranked` are other reviewers', which give way to those. `lapsed` are approvals of what the record said before.
    """

    on_open: Decision | None = None
    on_choice: Decision | None = None
    outranked: list[Decision] = []
    lapsed: list[Decision] = []

    @property
    def decisions(self) -> list[Decision]:
        return [decision for decision in (self.on_open, self.on_choice) if decision]

    @property
    def withdrawal(self) -> Decision | None:
        """Both forms state one answer, so a rejection or an edit of either holds for the record."""
        decision = max(self.decisions, key=precedence, default=None)
        return decision if decision and decision.verdict != "accepted" else None


def own_text(decision: Decision) -> Decision:
    """An edit without the text that it left as it was, which a later build may mend."""
    if decision.subject is None:
        return decision
    return replace(
        decision,
        instruction=None if decision.instruction == decision.subject.instruction else decision.instruction,
        response=None if decision.response == decision.subject.response else decision.response,
    )


def with_lookalikes(record_id: str, subjects: Mapping[str, Subject]) -> Subject:
    """`subjects` are those of all the source's records, by id."""
    own = subjects[record_id]
    return replace(
        own, lookalikes=[other for name, other in subjects.items() if name != record_id and likeness(own, other)]
    )


def place(
    decisions: Sequence[Decision], record_ids: Sequence[str], subjects: Callable[[], Mapping[str, Subject]]
) -> dict[str, Decided]:
    """By open form's id. `decisions` come oldest first; `subjects` is called only if one has lost its record."""
    forms = {record_id: (record_id, "on_open") for record_id in record_ids}
    forms |= {choice_form_id(record_id): (record_id, "on_choice") for record_id in record_ids}
    taken = {(*forms[own.record_id], own.by): own for own in decisions if own.record_id in forms}
    lapsed: dict[_Place, Decision] = {}
    if orphans := [decision for decision in decisions if decision.record_id not in forms and decision.subject]:
        passed, lapsed = _successors(orphans, subjects())
        taken = passed | taken
    placed: defaultdict[str, Decided] = defaultdict(Decided)
    for (record_id, form, _), decision in sorted(taken.items(), key=lambda pair: precedence(pair[1])):
        own = placed[record_id]
        outranked = [*own.outranked, *filter(None, [getattr(own, form)])]
        placed[record_id] = replace(own, outranked=outranked, **{form: decision})
    for (record_id, *_), decision in lapsed.items():
        placed[record_id] = replace(placed[record_id], lapsed=[*placed[record_id].lapsed, decision])
    return dict(placed)


def _successors(
    orphans: Sequence[Decision], subjects: Mapping[str, Subject]
) -> tuple[dict[_Place, Decision], dict[_Place, Decision]]:
    """Those that pass, and those that lapse. Of two that want one place, the closer has it, and then the later."""
    claims = []
    for age, decision in enumerate(orphans):
        old = decision.subject
        if old and (found := _successor(old, subjects)):
            where = found, "on_choice" if old.twin_options else "on_open", decision.by
            holds = _still_holds(decision, old, subjects[found])
            claims.append((likeness(old, subjects[found]), age, where, decision, holds))
    claims.sort(key=lambda claim: claim[:2])
    passed = {where: decision for _, _, where, decision, holds in claims if holds}
    return passed, {where: decision for _, _, where, decision, holds in claims if not holds}


def _successor(old: Subject, subjects: Mapping[str, Subject]) -> str | None:
    scores = {}
    for record_id, new in subjects.items():
        score = likeness(old, new)
        if score and all(score >= likeness(lookalike, new) for lookalike in old.lookalikes):
            scores[record_id] = score
    return max(sorted(scores), key=scores.__getitem__, default=None)


def _still_holds(decision: Decision, old: Subject, new: Subject) -> bool:
    """A rejection always holds, and a person's answer until its scene is corrected. Approval is of what was seen."""
    if decision.verdict == "rejected" or (own_text(decision).response and old.corrections == new.corrections):
        return True
    return claims_the_same(old, new)
