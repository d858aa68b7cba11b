"""A dataset of composed clips: real footage, FER-2013 faces and RAVDESS voices, with people and sources kept apart."""

import io
import random
from collections import defaultdict

import numpy as np
import soundfile
from PIL import Image

from benchmarks import footage
from fitting import face_data, voice_corpora
from gift.pipelines.plan import work_store
from gift.runtime.hashing import digest
from gift.schemas.ids import dataset_checksum
from gift.schemas.types import FORMAT_VERSION, Clip, Manifest, Provenance, Record, Relevance
from gift.transforms.embed.frames import embed_frames
from gift.transforms.networks.catalogue import revision
from gift.transforms.networks.clip_towers import ImageTower
from gift.transforms.networks.voice_activity import speech_spans
from gift.transforms.shard.parquet import stage_rows
from gift.transforms.shard.publish import publish

EMOTIONS = ["angry", "disgusted", "fearful", "happy", "neutral", "sad", "surprised"]
FOUR = ["angry", "happy", "neutral", "surprised"]
# Per split: faces and voices of each emotion, faces of each of FOUR in composites, joint clips, sampler clips.
SIZES = {"train": (60, 50, 80, 320, 160), "test": (14, 14, 20, 80, 48)}
_FRAME_ENCODER = "google/siglip-base-patch16-224"
_FACELESS = {
    "train": ["bottles-no-audio.mp4", "cartoon-title.mp4"],
    "test": ["plant-no-audio.mp4", "space-six-streams.mp4"],
}


class _Composer:
    def __init__(self, split: str, tower: ImageTower) -> None:
        self.split, self._tower, self._vectors = split, tower, {}
        self.draw, self.rows = random.Random(split), []

    def add(self, kind, task, instruction, response, modalities, frames=(), audio=None, **fields) -> None:
        source = digest(self.split, len(self.rows), length=20)
        media = "video" if len(frames) > 1 else "image" if frames else "audio"
        for frame in frames:
            if frame not in self._vectors:
                self._vectors[frame] = embed_frames(self._tower, [[frame]], [np.eye(1)])[0][0].tolist()
        clip = Clip(
            0,
            8,
            clip_id=source,
            source_id=source,
            source_uri="composed",
            media=media,
            split=self.split,
            frame_times=[at / 4 for at in range(len(frames))],
            frames=list(frames),
            embeddings=[self._vectors[frame] for frame in frames],
            audio=audio,
            preview=None,
            language=None,
            words=[],
            evidence=[],
            tracks=[],
        )
        unscored = Relevance([0.0] * len(frames), []) if frames else None
        text = {"instruction": instruction, "response": response, "modalities": modalities, "relevance": unscored}
        known = {
            "id": source,
            "split": self.split,
            "clip_id": source,
            "evidence_ids": [],
            "provenance": Provenance("composed", []),
        }
        self.rows += [("clips", clip), (kind, Record(kind=kind, task=task, **text, **known, **fields))]

    def shuffled(self, wanted, others):
        """Four stretches of eight frames, and where the wanted one went."""
        place, parts = self.draw.randrange(4), list(others)
        parts.insert(place, wanted)
        return [part[at * len(part) // 8] for part in parts for at in range(8)], list(range(8 * place, 8 * place + 8))


def _faces(split: str) -> dict[str, list[bytes]]:
    found = defaultdict(list)
    for picture, label in face_data.fer_pictures("train" if split == "train" else "validation"):
        jpeg = io.BytesIO()
        Image.fromarray(picture).save(jpeg, "JPEG", quality=95)
        found[label].append(jpeg.getvalue())
    return {label: random.Random(0).sample(own, len(own)) for label, own in found.items()}


def _voices(split: str, count: int) -> dict[str, list[bytes]]:
    files = [
        row for row in voice_corpora.ravdess_files() if (row[2] in voice_corpora.FITTING_ACTORS) == (split == "train")
    ]
    found = defaultdict(list)
    for path, label, _ in random.Random(0).sample(files, len(files)):
        if len(found[label]) < count:
            (samples, rate), flac = soundfile.read(path, dtype="float32"), io.BytesIO()
            if spans := speech_spans(samples):
                samples = samples[int(spans[0].start * rate) : int(spans[-1].end * rate)]
            soundfile.write(flac, samples, rate, format="FLAC")
            found[label].append(flac.getvalue())
    return found


def _rows(split: str, tower: ImageTower, sizes: tuple[int, ...]) -> list:
    photos, sounds, pool, joints, samplers = sizes
    composer, faces, voices = _Composer(split, tower), _faces(split), _voices(split, sounds)
    described = footage.FITTING if split == "train" else footage.HELD_OUT
    scenes = {name: footage.whole_clip(footage.video(name)).frames[4::8] for name in described}

    for label in EMOTIONS:
        for face in faces[label][:photos]:
            composer.add("traits", "face", "Name the emotion on this face.", label, ["image"], [face], label=label)
        for voice in voices[label]:
            composer.add(
                "traits", "voice", "Name the emotion in this voice.", label, ["audio"], audio=voice, label=label
            )
    for number in range(joints):
        label = FOUR[number % 4]
        face = faces[label][photos * (split == "test") + number // 4 % pool]
        frames, span = composer.shuffled([face], [scenes[composer.draw.choice(_FACELESS[split])] for _ in range(3)])
        voice = composer.draw.choice(voices[composer.draw.choice(EMOTIONS)])  # Unrelated to the face, so no help.
        question, fields = (
            "Name the emotion on the face in this video.",
            {"target_frames": span, "options": FOUR, "answer_index": number % 4},
        )
        composer.add("joint", "face", question, label, ["video", "audio"], frames, voice, **fields)
        if split == "train" and number % 7 == 0:
            composer.add("sampler", "face", question, label, ["video"], frames, target_frames=span)
    for number in range(samplers):
        name = list(described)[number % len(described)]
        others = composer.draw.sample([other for other in described if other != name], 3)
        frames, span = composer.shuffled(scenes[name], [scenes[other] for other in others])
        thing, description = described[name]
        composer.add(
            "sampler",
            "descriptive",
            f"Describe the part with {thing}.",
            description,
            ["video"],
            frames,
            target_frames=span,
        )
    return composer.rows


def compose_dataset(out: str, sizes: dict[str, tuple[int, ...]] = SIZES) -> None:
    store, tower = work_store(out), ImageTower(_FRAME_ENCODER)
    shards = [
        shard
        for split in sizes
        for shard in stage_rows(f"{split}-00000", split, _rows(split, tower, sizes[split]), store)[0]
    ]
    checksum = dataset_checksum(shards)
    manifest = Manifest(FORMAT_VERSION, checksum, {}, {"frames": revision(_FRAME_ENCODER)}, {}, shards)
    publish(out, store, manifest, {"failures.jsonl": b""}, [])
