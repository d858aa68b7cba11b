"""The log of corrections held against a finished dataset."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import msgspec

from gift.review.log import read_corrections
from gift.review.source_rows import read_sources, read_twins
from gift.runtime import storage
from gift.schemas.corrections import Correction, standing_corrections
from gift.schemas.dataset import Dataset
from gift.schemas.types import Record, Rejected
from gift.transforms.claims.lookup import look_up
from gift.transforms.corrections.applying import applied_in, corrected
from gift.transforms.corrections.clip_scene import ClipScene

State = Literal["applied", "waiting", "unplaced", "to be undone"]
Scenes = dict[str, ClipScene]  # By clip id.
_COLUMNS = ["start", "end", "frame_times", "shots", "people", "tracks", "turns", "words", "evidence", "corrections"]


class SourceScenes(NamedTuple):
    """As the shards have them, and as they will be once the waiting corrections are applied."""

    stored: Scenes
    shown: Scenes


def stored_scenes(dataset: Dataset, source_id: str) -> Scenes:
    scenes = {}
    for clip_id in dataset.clip_ids(source_id):
        row = {name: value for name, value in dataset.clip_row(clip_id, _COLUMNS).items() if value is not None}
        own = {"span": row, "shot_count": len(row.get("shots", ())), "people": [], "turns": []}
        scenes[clip_id] = msgspec.convert(own | row, ClipScene)
    return scenes


def with_corrections(scenes: Scenes, corrections: Sequence[Correction]) -> Scenes:
    clips = list(scenes.values())
    applied = applied_in(clips)
    waiting = [correction for correction in corrections if correction.id not in applied]
    return dict(zip(scenes, corrected(clips, waiting), strict=True))


def states_of(scenes: SourceScenes, standing: Sequence[Correction]) -> dict[str, State]:
    """By correction id. One is `unplaced` if it finds nothing to change, as when a rebuild has it right already."""
    applied, shown = (applied_in(list(own.values())) for own in scenes)
    states: dict[str, State] = dict.fromkeys(sorted(applied), "to be undone")
    for own in standing:
        states[own.id] = "applied" if own.id in applied else "waiting" if own.id in shown else "unplaced"
    return states


def touched(records: Iterable[Record], before: Scenes, after: Scenes) -> list[Record]:
    """Those that a build will rewrite or withdraw."""
    changed = {clip_id for clip_id in before if before[clip_id] != after[clip_id]}
    kept = [record for record in records if record.clip_id in changed and not isinstance(record, Rejected)]
    return [record for record in kept if _is_touched(record, before[record.clip_id], after[record.clip_id])]


def _is_touched(record: Record, before: ClipScene, after: ClipScene) -> bool:
    gone = {item.id for item in before.evidence} - {item.id for item in after.evidence}
    if gone.intersection(record.evidence_ids):
        return True
    text = " ".join([record.instruction, record.response, *(record.options or ())]).lower()
    if any(reference.lower() in text for reference, _ in _references(before) - _references(after)):
        return True
    scenes = before.perceived(), after.perceived()
    claims = (claim for step in record.steps or () for claim in step.claims)
    return any(len({look_up(claim, scene).verdict for scene in scenes}) > 1 for claim in claims)


def _references(clip: ClipScene) -> set[tuple[str, str]]:
    ways = ("reference", "voice_reference", "sight_reference")
    return {(getattr(person, way), person.id) for person in clip.people for way in ways if getattr(person, way)}


class CorrectedDataset:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self.log = read_corrections(storage.absolute(dataset.location))
        self._standing = standing_corrections(self.log)
        self._unsettled: dict[str, SourceScenes] = {}
        for source_id in {correction.source_id for correction in self.log}:
            own = self._standing.get(source_id, [])
            if self._applied(source_id) != {correction.id for correction in own}:
                stored = stored_scenes(dataset, source_id)
                self._unsettled[source_id] = SourceScenes(stored, with_corrections(stored, own))

    def states(self) -> dict[str, State]:
        states: dict[str, State] = {own.id: "applied" for standing in self._standing.values() for own in standing}
        for source_id, scenes in self._unsettled.items():
            states |= states_of(scenes, self._standing.get(source_id, []))
        return states

    def outdated_records(self) -> set[str]:
        """The ids of those that the next build changes, and of the twins that have their answers as options."""
        undone = {name for name, state in self.states().items() if state == "to be undone"}
        outdated = []
        for source_id, source in read_sources(self._dataset, list(self._unsettled)).items():
            outdated += touched(source.rows.values(), *self._unsettled[source_id])
            outdated += [row for row in source.rows.values() if undone.intersection(row.provenance.corrections or ())]
        kept = [record for record in outdated if not isinstance(record, Rejected)]
        twins = read_twins(self._dataset, {record.twin_group for record in kept if record.twin_group})
        return {record.id for record in kept} | {
            twin.id for twin in twins if twin.options and not isinstance(twin, Rejected)
        }

    def _applied(self, source_id: str) -> set[str]:
        rows = (self._dataset.clip_row(name, ["corrections"]) for name in self._dataset.clip_ids(source_id))
        return {correction["id"] for row in rows for correction in row["corrections"] or ()}
