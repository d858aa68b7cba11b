"""Scenes as the review page shows them, with the corrections that it makes and takes back."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from gift.review.appending import append_lines, now, size_of
from gift.review.catalogue import PAGE, Catalogue
from gift.review.corrected import CorrectedDataset, SourceScenes, states_of, stored_scenes, touched, with_corrections
from gift.review.correcting import Asked, correction_for
from gift.review.doubts import doubts_in, least_confidences
from gift.review.log import read_corrections
from gift.schemas.corrections import CORRECTION_FILE, latest_lines, standing_corrections
from gift.schemas.dataset import Dataset
from gift.schemas.ids import source_of, span_of
from gift.transforms.corrections.anchors import track_mark
from gift.transforms.corrections.evidence import LABELS, OF_PEOPLE_AND_TURNS

_SOURCES_KEPT = 4
_RECORDS_NAMED = 5


class SceneDesk:
    def __init__(self, dataset: Dataset, catalogue: Catalogue, folder: Path) -> None:
        self._dataset, self._catalogue, self._folder = dataset, catalogue, folder
        self._least = least_confidences(dataset)
        self._stored = functools.lru_cache(_SOURCES_KEPT)(functools.partial(stored_scenes, dataset))
        self._scenes = functools.lru_cache(_SOURCES_KEPT)(self._corrected)
        self._states = CorrectedDataset(dataset).states()
        self._size = -1
        self.refresh()

    def refresh(self) -> None:
        if (size := size_of(self._folder / CORRECTION_FILE)) != self._size:
            self._size, self._log = size, read_corrections(str(self._folder))
            self._standing = standing_corrections(self._log)
            self._scenes.cache_clear()

    def waiting(self) -> int:
        """How many corrections a build would apply or undo."""
        was_applied = {name for name, state in self._states.items() if state in ("applied", "to be undone")}
        unplaced = {name for name, state in self._states.items() if state == "unplaced"}
        standing = {correction.id for own in self._standing.values() for correction in own}
        return len((standing - unplaced) ^ was_applied)

    def page(self, query: Mapping[str, str]) -> dict[str, Any]:
        names, words = self._catalogue.file_names, query.get("search", "").lower().split()
        ids = [name for name in self._least if name == query.get("at") or all(w in names[name].lower() for w in words)]
        position = ids.index(query["at"]) + int(query.get("step") or 0) if query.get("at") in ids else 0
        position = max(0, min(position, len(ids) - 1))
        start = position // PAGE * PAGE
        listed = [
            {"id": name, "name": names[name], "span": span_of(name), "confidence": self._least[name]}
            for name in ids[start : start + PAGE]
        ]
        return {"total": len(ids), "offset": start, "position": position, "size": PAGE, "clips": listed}

    def view(self, clip_id: str) -> dict[str, Any]:
        """`cast` is everyone in the source, each with a picture of each of their tracks."""
        scenes = self._scenes(source_id := source_of(clip_id))
        scene, states = scenes.shown[clip_id], states_of(scenes, self._standing.get(source_id, []))
        cast: dict[str, list[object]] = {person.id: [] for own in scenes.shown.values() for person in own.people}
        for name, own in scenes.shown.items():
            for track in (track for track in own.tracks if track.times and track.person in cast):
                cast[track.person].append({"clip_id": name, "mark": track_mark(track)})
        latest = latest_lines(line for line in self._log if line.id in states)
        row = self._dataset.clip_row(clip_id, ["clip_id", "source_uri", "media", "start", "end", "shots"])
        return {
            "clip": msgspec.structs.asdict(scene) | row,
            "cast": [{"id": person, "faces": faces} for person, faces in cast.items()],
            "doubts": [doubt._asdict() for doubt in doubts_in(scene.tracks, scene.turns)],
            "corrections": [
                {"id": name, "by": line.by, "summary": line.summary, "state": states[name]}
                for name, line in latest.items()
            ],
            "labels": LABELS,
            "fixed_cues": OF_PEOPLE_AND_TURNS,
        }

    def touches(self, record_id: str) -> bool:
        """Whether a correction that is not applied yet will change this record."""
        record = self._catalogue.record(record_id)
        source_id = source_of(record.clip_id)
        return source_id in self._standing and bool(touched([record], *self._scenes(source_id)))

    def correct(self, asked: Asked, reviewer: str) -> dict[str, Any]:
        if self._dataset.clip_row(asked.clip_id, ["people"])["people"] is None:
            raise ValueError("This clip's people were never linked. Build the dataset again first.")
        source_id = source_of(asked.clip_id)
        before = self._scenes(source_id).shown
        correction = correction_for(asked, before, reviewer)
        if (after := with_corrections(before, [correction])) == before:
            raise ValueError("That changes nothing.")
        changed = [clip_id for clip_id in before if before[clip_id] != after[clip_id]]
        records = touched(self._catalogue.of_clips(changed), before, after)
        if not asked.preview:
            append_lines(self._folder / CORRECTION_FILE, [correction])
            self.refresh()
        questions = list(dict.fromkeys(record.instruction for record in records))
        return {"summary": correction.summary, "touches": len(records), "questions": questions[:_RECORDS_NAMED]}

    def take_back(self, correction_id: str, reviewer: str) -> None:
        correction = latest_lines(self._log)[correction_id]
        append_lines(self._folder / CORRECTION_FILE, [replace(correction, is_taken_back=True, by=reviewer, time=now())])
        self.refresh()

    def _corrected(self, source_id: str) -> SourceScenes:
        stored = self._stored(source_id)
        return SourceScenes(stored, with_corrections(stored, self._standing.get(source_id, [])))
