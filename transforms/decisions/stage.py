"""The decisions stage. It works on a whole source, since a record's successor may lie in another clip."""

from collections.abc import Mapping, Sequence

from gift.schemas.reviews import Decision, Subject
from gift.schemas.types import Record
from gift.transforms.clip import ClipView
from gift.transforms.decisions.likeness import subject_of
from gift.transforms.decisions.placing import Decided, place
from gift.transforms.elements import ClipRef, Verified
from gift.transforms.engine.stage import Stage
from gift.transforms.engine.store import Store


class PlaceDecisions(Stage):
    name = "decisions"
    needs = ("perceive", "verify")
    whole_source = True

    def __init__(self, by_source: Mapping[str, Sequence[Decision]]) -> None:
        super().__init__()
        self._by_source = by_source

    def inputs(self, ref: ClipRef) -> object:
        return self._by_source.get(ref.source_id)

    def without_models(self, clip: ClipView) -> dict[str, Decided] | None:
        return None if clip.ref.source_id in self._by_source else {}

    def run_batch(self, clips: Sequence[ClipView], models: None) -> list[dict[str, Decided]]:
        def subjects() -> dict[str, Subject]:
            return {record.id: subject_of(record, clip.evidence) for clip in clips for record in _records(clip)}

        ids = [[record.id for record in _records(clip)] for clip in clips]
        placed = place(self._by_source[clips[0].ref.source_id], [name for own in ids for name in own], subjects)
        return [{name: placed[name] for name in own if name in placed} for own in ids]


def decided_in(ref: ClipRef, store: Store) -> dict[str, Decided]:
    """By record id. The stage is left out of a build that has no decisions."""
    entry = ref.results.get(PlaceDecisions.name)
    return store.get(entry.name, dict[str, Decided]) if entry else {}


def withdrawn_in(ref: ClipRef, store: Store) -> set[str]:
    """The records that a person rejected or rewrote."""
    return {record_id for record_id, decided in decided_in(ref, store).items() if decided.withdrawal}


def _records(clip: ClipView) -> list[Record]:
    verified = clip.result("verify", Verified)
    return [*verified.kept, *verified.rejected]
