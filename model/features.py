"""Streams the shards once, and keeps the frozen encoders' features on local disk for every later epoch."""

import hashlib
import io
import sqlite3
from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from pathlib import Path

import msgspec
import numpy as np
import soundfile
import torch
from msgspec import Struct
from PIL import Image
from safetensors.torch import load, save
from torch import Tensor
from tqdm import tqdm

from gift.model.backbone import Backbone
from gift.model.encoders import AudioEncoder, HintEncoder
from gift.model.example import Example, Pictures, with_options
from gift.model.sampler import Hint
from gift.model.settings import ModelSizes
from gift.runtime.hashing import digest, fraction
from gift.schemas.dataset import Dataset
from gift.schemas.types import FrameRef, Record, Word

_COLUMNS = ["clip_id", "media", "frame_times", "frames", "embeddings", "audio", "words"]


class _StoredClip(Struct):
    media: str
    times: list[float]
    frames: list[str]  # Keys by content, so that a repeated frame is encoded once.
    embeddings: bytes
    audio: str | None
    words: list[Word]


class Features:
    """A frame's features are computed when first needed: outside the sampler's stage, most frames never are."""

    def __init__(self, folder: Path, sizes: ModelSizes, backbone: Backbone, device: torch.device) -> None:
        key = digest(sizes.backbone, sizes.image_size, sizes.audio_encoder, sizes.audio_tokens, sizes.sampler.encoder)
        folder.mkdir(parents=True, exist_ok=True)
        self._database = sqlite3.connect(folder / f"features-{key}.sqlite", timeout=600, isolation_level=None)
        self._database.executescript("pragma synchronous=off; create table if not exists kept(key primary key, value)")
        self._sizes, self._backbone, self._device, self._version = sizes, backbone, device, ""

    @cached_property
    def _hints(self) -> HintEncoder:
        return HintEncoder(self._sizes.sampler.encoder, self._device)

    @cached_property
    def _ear(self) -> AudioEncoder:
        return AudioEncoder(self._sizes.audio_encoder, self._device)

    def take_clips(
        self, dataset: Dataset, split: str, wanted: Collection[str] | None = None, share: tuple[int, int] = (0, 1)
    ) -> None:
        """Reads the split's clips that are not here yet. `share` is (this process, all processes)."""
        self._version = dataset.manifest.checksum
        for shard in tqdm(dataset.shards("clips", split), "reading shards", leave=False, disable=None):
            ids = [row["clip_id"] for row in dataset.rows([shard], ["clip_id"])]
            mine = (i for i in ids if (wanted is None or i in wanted) and int(fraction(i) * share[1]) == share[0])
            if missing := {name for name in mine if self._get(f"clip {self._version} {name}") is None}:
                for row in dataset.rows([shard], _COLUMNS):
                    if row["clip_id"] in missing:
                        self.take_clip(row)

    def take_clip(self, row: dict) -> None:
        media = [self._keep_media(data) for data in row["frames"]], row["audio"] and self._keep_media(row["audio"])
        embeddings = np.array(row["embeddings"], np.float16).tobytes()
        clip = _StoredClip(
            row["media"], row["frame_times"], media[0], embeddings, media[1], msgspec.convert(row["words"], list[Word])
        )
        self._put(f"clip {self._version} {row['clip_id']}", msgspec.msgpack.encode(clip))

    def example(self, record: Record, *, is_training: bool) -> Example:
        """The sampler's hint holds the answer only in training."""
        hint = f"{record.instruction} {record.answer or record.response}" if is_training else record.instruction
        question = with_options(record.instruction, record.options)
        example = self.inputs(record.clip_id, question, hint, record.modalities, record.composite)
        return example._replace(response=record.response, target_frames=record.target_frames or ())

    def inputs(
        self,
        clip_id: str,
        instruction: str,
        hint: str,
        modalities: Collection[str],
        composite: Sequence[FrameRef] | None = None,
    ) -> Example:
        clip = self._clip(clip_id)
        pictures = self.pictures(clip_id, composite) if {"video", "image"} & set(modalities) else None
        return Example(
            instruction,
            pictures=pictures,
            hint=self.hint(hint) if pictures and pictures.is_video else None,
            audio=self.audio(clip_id) if "audio" in modalities else None,
            words=clip.words if "text" in modalities else (),
        )

    def pictures(self, clip_id: str, composite: Sequence[FrameRef] | None = None) -> Pictures | None:
        own = self._clip(clip_id)
        parts = composite or [FrameRef(clip_id, at) for at in range(len(own.frames))]
        if not parts:
            return None
        clips = {name: self._clip(name) for name in {part.clip_id for part in parts}}
        vectors = {n: np.frombuffer(c.embeddings, np.float16).reshape(len(c.frames), -1) for n, c in clips.items()}
        keys, is_video = [clips[part.clip_id].frames[part.frame] for part in parts], own.media == "video"

        def see(key: str) -> dict[str, Tensor]:
            return {"patches": self._backbone.see([Image.open(io.BytesIO(self._media(key)))], is_video=is_video)[0]}

        def patches(indices: Sequence[int]) -> Tensor:
            return torch.stack([self._once(f"see {is_video} {keys[at]}", see, keys[at])["patches"] for at in indices])

        embeddings = torch.from_numpy(np.stack([vectors[part.clip_id][part.frame] for part in parts])).float()
        return Pictures(own.times if is_video and not composite else None, embeddings, patches, is_video)

    def audio(self, clip_id: str) -> Tensor | None:
        def hear(key: str) -> dict[str, Tensor]:
            samples = soundfile.read(io.BytesIO(self._media(key)), dtype="float32")[0]
            return {"audio": self._ear(samples, self._sizes.audio_tokens)}

        key = self._clip(clip_id).audio
        return self._once(f"hear {key}", hear, key)["audio"] if key else None

    def hint(self, text: str) -> Hint:
        return Hint(**self._once(f"hint {digest(text)}", lambda text: self._hints(text)._asdict(), text))

    def _once(self, name: str, compute: Callable[[str], dict[str, Tensor]], argument: str) -> dict[str, Tensor]:
        if (data := self._get(name)) is None:
            data = save({key: value.to("cpu", torch.float16).contiguous() for key, value in compute(argument).items()})
            self._put(name, data)
        return {key: value.float() for key, value in load(data).items()}

    def _clip(self, clip_id: str) -> _StoredClip:
        return msgspec.msgpack.decode(self._get(f"clip {self._version} {clip_id}") or b"", type=_StoredClip)

    def _keep_media(self, data: bytes) -> str:
        self._put(key := hashlib.sha256(data).hexdigest()[:24], data)
        return key

    def _media(self, key: str) -> bytes:
        return self._get(key) or b""

    def _get(self, key: str) -> bytes | None:
        row = self._database.execute("select value from kept where key = ?", [key]).fetchone()
        return row[0] if row else None

    def _put(self, key: str, value: bytes) -> None:
        self._database.execute("insert or ignore into kept values (?, ?)", [key, value])
