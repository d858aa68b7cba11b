"""Streams the shards once, and gives the frozen encoders' features of their clips, each computed once."""

import io
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
import torch
from PIL import Image
from torch import Tensor
from tqdm import tqdm

from gift.model.backbone import Backbone
from gift.model.encoders import AudioEncoder, HintEncoder
from gift.model.example import Pictures
from gift.model.feature_store import CLIP_COLUMNS, FeatureStore, StoredClip
from gift.model.run_folder import FEATURES
from gift.model.sampler import Hint
from gift.model.settings import ModelSizes
from gift.runtime.hashing import digest, fraction
from gift.schemas.dataset import Dataset
from gift.schemas.types import FrameRef, Word

# Runs hold features under these prefixes already.
_FRAME_KEY, _AUDIO_KEY, _HINT_KEY = "see", "hear", "hint"


class Features:
    """A frame's features are computed when first needed: outside the sampler's stage, most frames never are."""

    def __init__(self, folder: Path, sizes: ModelSizes, backbone: Backbone, device: torch.device) -> None:
        key = digest(sizes.backbone, sizes.image_size, sizes.audio_encoder, sizes.audio_tokens, sizes.sampler.encoder)
        self._store = FeatureStore(folder / FEATURES.format(key))
        self._sizes = sizes
        self._backbone = backbone
        self._device = device
        self._dataset_checksum = ""

    @cached_property
    def _hint_encoder(self) -> HintEncoder:
        return HintEncoder(self._sizes.sampler.encoder, self._device)

    @cached_property
    def _audio_encoder(self) -> AudioEncoder:
        return AudioEncoder(self._sizes.audio_encoder, self._device)

    def take_clips(
        self, dataset: Dataset, split: str, wanted: Collection[str] | None = None, share: tuple[int, int] = (0, 1)
    ) -> None:
        """Reads the split's clips that are not here yet. `share` is (this process, all processes)."""
        self._dataset_checksum = dataset.manifest.checksum
        process, processes = share

        def is_to_take(clip_id: str) -> bool:
            is_wanted = wanted is None or clip_id in wanted
            is_mine = int(fraction(clip_id) * processes) == process
            return is_wanted and is_mine and not self._store.has_clip(self._dataset_checksum, clip_id)

        for shard in tqdm(dataset.shards("clips", split), "reading shards", leave=False, disable=None):
            missing = {row["clip_id"] for row in dataset.rows([shard], ["clip_id"]) if is_to_take(row["clip_id"])}
            if missing:
                for row in dataset.rows([shard], CLIP_COLUMNS):
                    if row["clip_id"] in missing:
                        self.take_clip(row)

    def take_clip(self, row: Mapping[str, Any]) -> None:
        self._store.add_clip(self._dataset_checksum, row)

    def words(self, clip_id: str) -> list[Word]:
        return self._clip(clip_id).words

    def pictures(self, clip_id: str, composite: Sequence[FrameRef] | None = None) -> Pictures | None:
        own = self._clip(clip_id)
        frames = composite or [FrameRef(clip_id, at) for at in range(len(own.frames))]
        if not frames:
            return None
        clips = {name: self._clip(name) for name in {ref.clip_id for ref in frames}}
        keys = [clips[ref.clip_id].frames[ref.frame] for ref in frames]
        embeddings = np.stack([clips[ref.clip_id].embedding(ref.frame) for ref in frames])
        is_video = own.media == "video"

        def patches(indices: Sequence[int]) -> Tensor:
            return torch.stack([self._patches(keys[at], is_video=is_video) for at in indices])

        times = own.times if is_video and not composite else None
        return Pictures(times, torch.from_numpy(embeddings).float(), patches, is_video)

    def audio(self, clip_id: str) -> Tensor | None:
        key = self._clip(clip_id).audio
        if not key:
            return None

        def encode() -> dict[str, Tensor]:
            samples, _ = soundfile.read(io.BytesIO(self._store.media(key)), dtype="float32")
            return {"audio": self._audio_encoder(samples, self._sizes.audio_tokens)}

        return self._store.tensors(f"{_AUDIO_KEY} {key}", encode)["audio"]

    def hint(self, text: str) -> Hint:
        return Hint(**self._store.tensors(f"{_HINT_KEY} {digest(text)}", lambda: self._hint_encoder(text)._asdict()))

    def _patches(self, key: str, *, is_video: bool) -> Tensor:
        def encode() -> dict[str, Tensor]:
            image = Image.open(io.BytesIO(self._store.media(key)))
            return {"patches": self._backbone.encode_images([image], is_video=is_video)[0]}

        return self._store.tensors(f"{_FRAME_KEY} {is_video} {key}", encode)["patches"]

    def _clip(self, clip_id: str) -> StoredClip:
        return self._store.clip(self._dataset_checksum, clip_id)
