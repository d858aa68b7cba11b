"""A database on local disk of clips, their media, and the features that were computed from them."""

import hashlib
import sqlite3
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import torch
from msgspec import Struct
from safetensors.torch import load, save
from torch import Tensor

from gift.schemas.types import Word

CLIP_COLUMNS = ["clip_id", "media", "frame_times", "frames", "embeddings", "audio", "words"]
_LOCK_WAIT_SECONDS = 600
_MEDIA_KEY_LENGTH = 24


class StoredClip(Struct):
    media: str
    times: list[float]
    frames: list[str]  # Keys by content, so that a repeated frame is encoded once.
    embeddings: bytes
    audio: str | None
    words: list[Word]

    def embedding(self, frame: int) -> np.ndarray:
        return np.frombuffer(self.embeddings, np.float16).reshape(len(self.frames), -1)[frame]


class FeatureStore:
    """Several processes may share one. `dataset` is a checksum, since two datasets may use one clip id."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._database = sqlite3.connect(path, timeout=_LOCK_WAIT_SECONDS, isolation_level=None)
        self._database.executescript("pragma synchronous=off; create table if not exists kept(key primary key, value)")

    def has_clip(self, dataset: str, clip_id: str) -> bool:
        return self._find(_clip_key(dataset, clip_id)) is not None

    def add_clip(self, dataset: str, row: Mapping[str, Any]) -> None:
        """`row` has the CLIP_COLUMNS of a shard."""
        clip = StoredClip(
            media=row["media"],
            times=row["frame_times"],
            frames=[self._add_media(frame) for frame in row["frames"]],
            embeddings=np.array(row["embeddings"], np.float16).tobytes(),
            audio=self._add_media(row["audio"]) if row["audio"] else None,
            words=msgspec.convert(row["words"], list[Word]),
        )
        self._put(_clip_key(dataset, row["clip_id"]), msgspec.msgpack.encode(clip))

    def clip(self, dataset: str, clip_id: str) -> StoredClip:
        return msgspec.msgpack.decode(self._get(_clip_key(dataset, clip_id)), type=StoredClip)

    def media(self, key: str) -> bytes:
        return self._get(key)

    def tensors(self, key: str, compute: Callable[[], dict[str, Tensor]]) -> dict[str, Tensor]:
        """Computed once, and rounded to half precision even then, so that every epoch gets the same values."""
        data = self._find(key)
        if data is None:
            data = save({name: value.to("cpu", torch.float16).contiguous() for name, value in compute().items()})
            self._put(key, data)
        return {name: value.float() for name, value in load(data).items()}

    def _add_media(self, data: bytes) -> str:
        key = hashlib.sha256(data).hexdigest()[:_MEDIA_KEY_LENGTH]
        self._put(key, data)
        return key

    def _find(self, key: str) -> bytes | None:
        row = self._database.execute("select value from kept where key = ?", [key]).fetchone()
        return row[0] if row else None

    def _get(self, key: str) -> bytes:
        value = self._find(key)
        if value is None:
            raise KeyError(key)
        return value

    def _put(self, key: str, value: bytes) -> None:
        self._database.execute("insert or ignore into kept values (?, ?)", [key, value])


def _clip_key(dataset: str, clip_id: str) -> str:
    return f"clip {dataset} {clip_id}"
