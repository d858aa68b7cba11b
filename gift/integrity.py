"""Rechecks a built dataset: checksums, schemas and references."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from gift.runtime.errors import GiftError
from gift.runtime.hashing import checksum
from gift.schemas.arrow import row_schema_name
from gift.schemas.dataset import Dataset
from gift.schemas.ids import dataset_checksum
from gift.schemas.types import Shard
from gift.schemas.validation import first_fault
from gift.transforms.shard.publish import is_shard_path


class _Known(NamedTuple):
    split: str
    frames: int
    evidence: frozenset[str]


def find_faults(dataset: Dataset) -> Iterator[str]:
    manifest = dataset.manifest
    if fault := first_fault("manifest", manifest):
        yield f"manifest.json: {fault}"
    if manifest.checksum != dataset_checksum(manifest.files):
        yield "manifest.json: its checksum does not match its list of files"
    for path in sorted(set(dataset.parquet_paths()) - {shard.path for shard in manifest.files}):
        if is_shard_path(path):
            yield f"{path}: the manifest does not list it; build again to clear it"
        else:
            yield f"{path}: gift did not write it, and a glob over the tables would read it; move it elsewhere"
    sound = []
    for shard in manifest.files:
        try:
            with dataset.open(shard.path) as file:
                intact = checksum(file) == shard.sha256
        except GiftError:
            yield f"{shard.path}: it is missing"
            continue
        if intact:
            sound.append(shard)
        else:
            yield f"{shard.path}: its checksum differs from the manifest's"
    if all(shard in sound for shard in dataset.shards("clips")):  # Else every reference would fail too.
        yield from _row_faults(dataset, sorted(sound, key=lambda shard: shard.table != "clips"))


def _row_faults(dataset: Dataset, shards: list[Shard]) -> Iterator[str]:
    clips: dict[str, _Known] = {}
    splits: dict[str, str] = {}
    seen = set()
    has_own_perceivers = bool(dataset.manifest.settings.get("perceive", {}).get("extra"))
    for shard in shards:
        count = 0
        for count, row in enumerate(dataset.rows([shard]), 1):
            if shard.table == "rejected":
                continue
            name = row.get("id") or row.get("clip_id")
            if fault := first_fault(row_schema_name(shard.table), row):
                faults = [fault]
            else:
                faults = list(_clip_faults(row, clips) if shard.table == "clips" else _record_faults(row, clips))
                if shard.table == "clips":
                    faults += _people_faults(row, has_own_perceivers)
                if name in seen:
                    faults.append("its id is repeated")
                if (row["split"], row.get("kind", "clips")) != (shard.split, shard.table):
                    faults.append("it is in the wrong shard")
                group = row.get("source_id") or row["twin_group"]
                if group and splits.setdefault(group, row["split"]) != row["split"]:
                    faults.append("its source or its twins are in two splits")
            seen.add(name)
            yield from (f"{shard.path}, row {count} ({name}): {fault}" for fault in faults)
        if count != shard.rows:
            yield f"{shard.path}: it has {count} rows, and the manifest says {shard.rows}"


def _clip_faults(row: dict[str, Any], clips: dict[str, _Known]) -> Iterator[str]:
    times = row["frame_times"]
    clips[row["clip_id"]] = _Known(row["split"], len(times), frozenset(item["id"] for item in row["evidence"]))
    if not len(times) == len(row["frames"]) == len(row["embeddings"]):
        yield "frames, their times and their embeddings differ in number"
    if times != sorted(set(times)):
        yield "its frames are not in time order"
    stamps = [*times, *(item[edge] for item in row["words"] + row["evidence"] for edge in ("start", "end"))]
    if any(not row["start"] - 0.001 <= time <= row["end"] + 0.001 for time in stamps):
        yield "a frame, a word or a piece of evidence lies outside it"


def _people_faults(row: dict[str, Any], has_own_perceivers: bool) -> Iterator[str]:
    """A user's perceiver may name people of its own, in its evidence and its tracks."""
    if row["people"] is None:
        return
    known = {person["id"] for person in row["people"]}
    if len(known) < len(row["people"]):
        yield "two of its people have one id"
    for column in ("words", "turns") if has_own_perceivers else ("words", "turns", "tracks", "evidence"):
        named = {item.get(field) for item in row[column] or [] for field in ("person", "toward")}
        if unknown := named - known - {None}:
            yield f"{min(unknown)} is in its {column}, and not among its people"


def _record_faults(row: dict[str, Any], clips: dict[str, _Known]) -> Iterator[str]:
    if (clip := clips.get(row["clip_id"])) is None:
        yield f"there is no clip {row['clip_id']}"
        return
    if clip.split != row["split"]:
        yield "its clip is in another split"
    if missing := set(row["evidence_ids"]) - clip.evidence:
        yield f"its clip has no evidence {min(missing)}"
    if relevance := row["relevance"]:
        kept = relevance["selected"]
        if len(relevance["scores"]) != clip.frames or kept != sorted(kept) or max(kept, default=0) >= clip.frames:
            yield "its relevance does not fit its clip's frames"
    if row["options"] and row["answer_index"] >= len(row["options"]):
        yield "its answer_index is past its options"
    for part in row["composite"] or []:
        other = clips.get(part["clip_id"])
        if other is None or other.split != row["split"] or part["frame"] >= other.frames:
            yield f"its composite names a frame that {part['clip_id']} does not have in this split"
    if max(row["target_frames"] or [-1]) >= (len(row["composite"] or []) or clip.frames):
        yield "a target frame does not exist"
