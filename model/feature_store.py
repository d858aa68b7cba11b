"""A database on local disk of clips, their media, and the features that were computed from them."""

import hashlib
import os
import sqlite3
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import torch
from msgspec import Struct
from safetensors.torch import load, save
from torch import Tensor

from gift.model.close_ups import FaceInFrame, faces_in_frames
from gift.schemas.types import Modality, Timed, Track, Word

CLIP_COLUMNS = ["clip_id", "media", "start", "end", "frame_times", "frames", "embeddings", "audio", "words", "evidence"]
CLIP_COLUMNS += ["tracks", "people"]
_LOCK_WAIT_SECONDS = 600
_MEDIA_KEY_LENGTH = 24


class Citable(Timed, frozen=True):
    """As much of an item of evidence as tells where to look for it."""

    id: str
    modality: Modality


class StoredClip(Struct):
    media: str
    start: float
    end: float
    times: list[float]
    frames: list[str]  # Keys by content, so that a repeated frame is encoded once.
    embeddings: bytes
    audio: str | None
    words: list[Word]
    evidence: list[Citable]
    faces: list[FaceInFrame]
    people_by_reference: dict[str, str]

    def embedding(self, frame: int) -> np.ndarray:
        return np.frombuffer(self.embeddings, np.float16).reshape(len(self.frames), -1)[frame]


class FeatureStore:
    """Several processes may share one. `dataset` is a checksum, since two datasets may use one clip id."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._path = path
        self._connections: dict[int, sqlite3.Connection] = {}
        self._database.execute("create table if not exists kept(key primary key, value)")

    @property
    def _database(self) -> sqlite3.Connection:
        """A data loader's worker may not use the connection that it was forked with."""
        if (process := os.getpid()) not in self._connections:
            self._connections[process] = sqlite3.connect(self._path, timeout=_LOCK_WAIT_SECONDS, isolation_level=None)
            self._connections[process].execute("pragma synchronous=off")
        return self._connections[process]

    def has(self, key: str) -> bool:
        return self._database.execute("select 1 from kept where key = ?", [key]).fetchone() is not None

    def has_clip(self, dataset: str, clip_id: str) -> bool:
        return self.has(_clip_key(dataset, clip_id))

    def add_clip(self, dataset: str, row: Mapping[str, Any]) -> None:
        """`row` has the CLIP_COLUMNS of a shard."""
        clip = StoredClip(
            media=row["media"],
            start=row["start"],
            end=row["end"],
            times=row["frame_times"],
            frames=[self._add_media(frame) for frame in row["frames"]],
            embeddings=np.array(row["embeddings"], np.float16).tobytes(),
            audio=self._add_media(row["audio"]) if row["audio"] else None,
            words=msgspec.convert(row["words"], list[Word]),
            evidence=msgspec.convert(row["evidence"], list[Citable]),
            faces=faces_in_frames(msgspec.convert(row["tracks"], list[Track]), row["frame_times"]),
            people_by_reference=_people_by_reference(row),
        )
        self._put(_clip_key(dataset, row["clip_id"]), msgspec.msgpack.encode(clip))

    def clip(self, dataset: str, clip_id: str) -> StoredClip:
        return msgspec.msgpack.decode(self._get(_clip_key(dataset, clip_id)), type=StoredClip)

    def media(self, key: str) -> bytes:
        return self._get(key)

    def add_tensors(self, batch: Mapping[str, Mapping[str, Tensor]]) -> None:
        """In half precision, and all or none, so that a resumed run computes the rest in the same batches."""
        with self._database:
            self._database.execute("begin immediate")
            for key, own in batch.items():
                self._put(key, save({name: value.to("cpu", torch.float16).contiguous() for name, value in own.items()}))

    def tensors(self, key: str) -> dict[str, Tensor]:
        return load(self._get(key))

    def _add_media(self, data: bytes) -> str:
        key = hashlib.sha256(data).hexdigest()[:_MEDIA_KEY_LENGTH]
        self._put(key, data)
        return key

    def _get(self, key: str) -> bytes:
        row = self._database.execute("select value from kept where key = ?", [key]).fetchone()
        if row is None:
            raise KeyError(key)
        return row[0]

    def _put(self, key: str, value: bytes) -> None:
        self._database.execute("insert or ignore into kept values (?, ?)", [key, value])


def _people_by_reference(row: Mapping[str, Any]) -> dict[str, str]:
    named = [(item["place"], item["person"]) for item in row["evidence"]]
    for person in row["people"] or ():
        named += [(person[key], person["id"]) for key in ("voice_reference", "sight_reference", "reference")]
    return {reference: person for reference, person in named if reference and person}


def _clip_key(dataset: str, clip_id: str) -> str:
    return f"clip {dataset} {clip_id}"
