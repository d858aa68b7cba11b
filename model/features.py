"""Streams the shards once, and gives the frozen encoders' features of their clips, each computed once."""

import functools
import io
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
import torch
from PIL import Image
from torch import Tensor
from tqdm import tqdm

from gift.model.backbone import Backbone
from gift.model.close_ups import cropped, faces_to_show, person_named
from gift.model.encoders import AudioEncoder, FaceEncoder, HintEncoder
from gift.model.example import CloseUp, Pictures, Sound
from gift.model.feature_store import CLIP_COLUMNS, FeatureStore, StoredClip
from gift.model.run_folder import FEATURES
from gift.model.sampler import Hint
from gift.model.settings import ModelSizes
from gift.runtime import hub
from gift.runtime.hashing import digest, fraction
from gift.schemas.dataset import Dataset
from gift.schemas.moments import moments_in
from gift.schemas.types import FrameRef, Word

_BATCH = 32
_Encode = Callable[[list[str]], Sequence[Mapping[str, Tensor]]]


class Features:
    """The `encode_` methods compute many at once. What is read without them is computed then."""

    def __init__(self, folder: Path, sizes: ModelSizes, backbone: Backbone, device: torch.device) -> None:
        encoders = [hub.revision(name) for name in (sizes.backbone, sizes.audio_encoder, sizes.sampler.encoder)]
        key = digest(encoders, sizes.image_size, CLIP_COLUMNS)
        self._store = FeatureStore(folder / FEATURES.format(key))
        self._sizes = sizes
        self._backbone = backbone
        self._device = device
        self._dataset_checksum = ""

    @functools.cached_property
    def _hint_encoder(self) -> HintEncoder:
        return HintEncoder(self._sizes.sampler.encoder, self._device)

    @functools.cached_property
    def _face_encoder(self) -> FaceEncoder:
        return FaceEncoder(self._sizes.sampler.encoder, self._device)

    @functools.cached_property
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

    def clip(self, clip_id: str) -> StoredClip:
        return self._store.clip(self._dataset_checksum, clip_id)

    def pictures(self, clip_id: str, composite: Sequence[FrameRef] | None = None) -> Pictures | None:
        own = self.clip(clip_id)
        frames = composite or [FrameRef(clip_id, at) for at in range(len(own.frames))]
        if not frames:
            return None
        clips = {name: self.clip(name) for name in {ref.clip_id for ref in frames}}
        embeddings = np.stack([clips[ref.clip_id].embedding(ref.frame) for ref in frames])
        is_video = own.media == "video"
        times = [clips[ref.clip_id].times[ref.frame] for ref in frames] if is_video else None

        def patches(indices: Sequence[int]) -> Tensor:
            keys = [clips[frames[at].clip_id].frames[frames[at].frame] for at in indices]
            self._encode_frames(keys, is_video=is_video)
            return torch.stack([self._store.tensors(f"{own.media} {key}")["patches"] for key in keys])

        return Pictures(times, torch.from_numpy(embeddings).float(), patches, is_video, bool(composite))

    def close_up(self, clip_id: str, question: str, words: Sequence[Word]) -> CloseUp | None:
        """`words` are those that the model is given, by which a quoted line has a time."""
        clip, moment = self.clip(clip_id), next(iter(moments_in(question, words)), None)
        faces = faces_to_show(clip.faces, clip.times, person_named(question, clip.people_by_reference), moment)
        by_key = {digest(clip.frames[face.frame], face.box): face for face in faces}
        if not by_key:
            return None

        def encode(keys: list[str]) -> list[dict[str, Tensor]]:
            crops = [cropped(self._image(clip.frames[by_key[key].frame]), by_key[key].box) for key in keys]
            pairs = zip(self._face_encoder(crops), self._backbone.encode_images(crops, is_video=False), strict=True)
            return [{"embedding": embedding, "patches": patches} for embedding, patches in pairs]

        self._encode("face", by_key, encode)
        stored = [self._store.tensors(f"face {key}") for key in by_key]
        return CloseUp(torch.stack([own["embedding"] for own in stored]).float().mean(0), stored[0]["patches"])

    def sound(self, clip_id: str) -> Sound | None:
        clip = self.clip(clip_id)
        if not clip.audio:
            return None

        def encode(keys: list[str]) -> list[dict[str, Tensor]]:
            samples, _ = soundfile.read(io.BytesIO(self._store.media(keys[0])), dtype="float32")
            return [{"states": self._audio_encoder(samples)}]

        self._encode("sound", [clip.audio], encode)
        return Sound(clip.start, self._store.tensors(f"sound {clip.audio}")["states"].float())

    def hint(self, text: str) -> Hint:
        self.encode_hints([text])
        return Hint(**self._store.tensors(f"hint {digest(text)}"))

    def encode_hints(self, texts: Iterable[str]) -> None:
        by_key = {digest(text): text for text in texts}

        def encode(keys: list[str]) -> list[dict[str, Tensor]]:
            return [hint._asdict() for hint in self._hint_encoder([by_key[key] for key in keys])]

        self._encode("hint", by_key, encode)

    def encode_frames(self, frames: Iterable[FrameRef]) -> None:
        clip, keys = functools.lru_cache(maxsize=_BATCH)(self.clip), {True: list[str](), False: list[str]()}
        for ref in frames:
            keys[clip(ref.clip_id).media == "video"].append(clip(ref.clip_id).frames[ref.frame])
        for is_video, own in keys.items():
            self._encode_frames(own, is_video=is_video)

    def _encode_frames(self, keys: Iterable[str], *, is_video: bool) -> None:
        def encode(batch: list[str]) -> list[dict[str, Tensor]]:
            images = [self._image(key) for key in batch]
            return [{"patches": patches} for patches in self._backbone.encode_images(images, is_video=is_video)]

        self._encode("video" if is_video else "image", keys, encode)

    def _image(self, key: str) -> Image.Image:
        return Image.open(io.BytesIO(self._store.media(key)))

    def _encode(self, kind: str, keys: Iterable[str], encode: _Encode) -> None:
        missing = [key for key in dict.fromkeys(keys) if not self._store.has(f"{kind} {key}")]
        is_quick = len(missing) <= _BATCH
        for at in tqdm(range(0, len(missing), _BATCH), f"{kind} features", leave=False, disable=is_quick or None):
            batch = missing[at : at + _BATCH]
            self._store.add_tensors({f"{kind} {key}": own for key, own in zip(batch, encode(batch), strict=True)})
