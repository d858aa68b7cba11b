"""Datasets from made-up perception and drawn frames, so that the later stages can be run at any size without models."""

import io
import random
from collections.abc import Iterator

import apache_beam as beam
import numpy as np
import soundfile
from PIL import Image, ImageDraw

from gift.building.run import manifest_of
from gift.pipelines.graph import Outcome, Wiring, wire_shards
from gift.pipelines.plan import Plan, work_store
from gift.pipelines.runners import open_runner, run_pipeline
from gift.pipelines.settings import Settings
from gift.report import write_report
from gift.runtime import storage
from gift.runtime.hashing import digest
from gift.schemas.types import Evidence, Share, Span, Track, Word
from gift.transforms.decode.assemble import h264
from gift.transforms.elements import ClipRef, Decoded, Embedded, Perceived, Transcript, Utterance
from gift.transforms.engine.stage import CachedStage
from gift.transforms.engine.store import Store, source_folder
from gift.transforms.generate.stage import Generate
from gift.transforms.ingest.splits import choose_split
from gift.transforms.perceive.merge import merge_evidence
from gift.transforms.questions.stage import Questions
from gift.transforms.score.stage import Learned, Score
from gift.transforms.shard.card import dataset_card
from gift.transforms.shard.publish import publish
from gift.transforms.verify.stage import Verify

EMOTIONS = ["happy", "sad", "angry", "surprised", "neutral", "fearful", "disgusted"]
LINES = ["We leave at noon.", "Nobody told me about this.", "That was the last ticket.", "Put it on the table, please."]
LINES += ["Your sister called twice.", "The results came back today.", "I found the keys.", "It rained all week."]
SETTINGS = ["a kitchen", "a busy street", "an office", "a green park", "a wooden stage"]
MODELS = {"frames": "google/siglip-base-patch16-224@synthetic", "writer": "composer@1"}


def made_up_evidence(number: int, lines: list[Utterance]) -> list[Evidence]:
    draw = random.Random(number)

    def item(start, end, modality, cue, label, **fields):
        return Evidence(start, end, modality=modality, cue=cue, label=label, origin="synthetic", **fields)

    def emotion(start, end, modality, label, **fields):
        sure = round(draw.uniform(0.7, 0.99), 3)
        shares = [Share(label, sure), Share(draw.choice([e for e in EMOTIONS if e != label]), round(1 - sure, 3))]
        return item(start, end, modality, "emotion", label, confidence=sure, distribution=shares, **fields)

    sides = draw.sample([("the person on the left", 0.1), ("the person on the right", 0.6)], 2)
    talker, other = (
        {"person": f"person {n}", "place": p, "box": [x, 0.2, x + 0.3, 0.7]} for n, (p, x) in enumerate(sides, 1)
    )
    voice = {"person": talker["person"], "place": talker["place"], "speaker": "speaker 1"}
    shown, reaction, turn = draw.choice(EMOTIONS), draw.choice(EMOTIONS[:4]), round(draw.uniform(4.6, 5.6), 1)
    evidence = [item(0, 8, "face", "presence", "visible", **who) for who in (talker, other)]
    evidence += [emotion(0, 8, "face", shown, **talker), emotion(0, turn, "face", "neutral", **other)]
    evidence += [emotion(turn, 8, "face", reaction, **other), item(0, 8, "scene", "setting", draw.choice(SETTINGS))]
    evidence += [item(turn, 7.5, "face", "smile", "smiling", **other)] * (reaction == "happy")
    evidence += [item(0, 8, "scene", "action", "sitting at a table", confidence=0.6)]
    evidence += [item(6.8, 8, "sound", "event", draw.choice(["laughter", "applause"]), confidence=0.9)] * (
        number % 3 == 0
    )
    for line in lines:
        evidence += [item(line.start, line.end, "voice", "turn", "speaking", **voice)]
        evidence += [emotion(line.start, line.end, "voice", draw.choice([shown, "neutral"]), **voice)]
        evidence += [item(line.start, line.end, "words", "line", "said", quote=line.text, speaker="speaker 1")]
    return merge_evidence(evidence, [], Span(0, 8))


def drawn_media(number: int, *, light: bool) -> Decoded:
    """`light` has four tiny frames and no sound, for runs of many thousand clips."""
    draw, count = np.random.default_rng(number), 4 if light else 32
    background = Image.fromarray(draw.integers(0, 255, (8, 9, 3), np.uint8)).resize((18, 16) if light else (96, 54), 0)
    times, frames = [round(8 * (at + 0.5) / count, 3) for at in range(count)], []
    for at in range(count):
        picture, jpeg = background.copy(), io.BytesIO()
        ImageDraw.Draw(picture).rectangle([at * 3, 0, at * 3 + 2, 4], fill="white")
        picture.save(jpeg, "JPEG", quality=30, optimize=True)
        frames.append(jpeg.getvalue())
    if light:
        return Decoded(times, frames, None)
    sound, beeps = io.BytesIO(), np.repeat(draw.random(80) < 0.1, 1600) * np.sin(np.arange(128_000) * np.pi / 16)
    soundfile.write(sound, 0.1 * beeps, 16_000, format="FLAC")
    return Decoded(times, frames, sound.getvalue(), h264(zip(times, frames, strict=True)), times)


def perceived_clip(number: int, store: Store, *, light: bool = False, lines: list[str] = LINES) -> ClipRef:
    source_id, decoded = digest("synthetic", number, length=20), drawn_media(number, light=light)
    texts = random.Random(number).sample(lines, 2)
    said = [
        Utterance(*span, text, "speaker 1", 0.9, len(text.split()))
        for span, text in zip([(0.5, 2.5), (4.0, 6.5)], texts, strict=True)
    ]
    words = [
        Word(
            round(u.start + u.seconds * at / u.word_count, 3),
            round(u.start + u.seconds * (at + 1) / u.word_count, 3),
            text,
            u.speaker,
        )
        for u in said
        for at, text in enumerate(u.text.split())
    ]
    evidence, width = made_up_evidence(number, said), 8 if light else 768
    faces = [item for item in evidence if item.cue == "presence"]
    tracks = [Track(face.person, decoded.frame_times, [face.box] * len(decoded.frames), [], []) for face in faces]
    vectors = np.eye(width, dtype=np.float16)[(number + np.arange(len(decoded.frames))) % width]
    results = {
        "decode": decoded,
        "transcribe": Transcript("synthetic", "en", words, said, [Span(u.start, u.end) for u in said]),
        "embed": Embedded(width, vectors.tobytes()),
        "perceive": Perceived(evidence, tracks),
    }
    names = {stage: f"{source_folder(source_id)}/{stage}-{digest(light, lines)}" for stage in results}
    for stage, result in results.items():
        store.put(names[stage], result)
    split = choose_split(source_id, [], [], Settings().ingest)
    fields = {"source_id": source_id, "uri": f"synthetic/clip-{number}.mp4", "media": "video", "split": split}
    size = sum(map(len, decoded.frames))
    return ClipRef(0, 8, clip_id=f"{source_id}-00000000-00008000", media_bytes=size, results=names, **fields)


class _VerifyByRules(Verify):
    def revisions(self) -> dict[str, str]:
        return {}


def _rising(embeddings: np.ndarray, hints: list[str]) -> np.ndarray:
    return np.tile(np.linspace(0, 1, len(embeddings)), (len(hints), 1))


def later_stages(settings: Settings, store: Store) -> list[CachedStage]:
    stages = [
        Questions(settings.questions),
        Score(settings.score, settings.embed, Learned("synthetic", lambda: _rising)),
        Generate(settings.generate, settings.endpoint, store, settings.questions.imported_options),
        _VerifyByRules(settings.verify),
    ]
    return [CachedStage(stage, store) for stage in stages]


def verified_clips(count: int, out: str, settings: Settings, **options) -> Iterator[ClipRef]:
    store = work_store(out)
    stages = later_stages(settings, store)
    for number in range(count):
        ref = perceived_clip(number, store, **options)
        for stage in stages:
            ref = stage(ref)
        yield ref


def shard_and_publish(make_refs, out: str, settings: Settings, **wiring) -> None:
    """`make_refs` is called inside the pipeline, and yields verified ClipRefs."""
    store = work_store(out)
    with open_runner(None, []) as runner:

        def wire(pipeline):
            refs = pipeline | beam.Create([None]) | beam.FlatMap(lambda _: make_refs())
            wire_shards(refs, settings, Wiring(out, "runs/replay", runner.shuffler, **wiring))

        run_pipeline(runner, wire)
    outcome = store.get("runs/replay/outcome", Outcome)
    manifest = manifest_of(outcome, Plan("synthetic", [], settings), MODELS)
    publish(
        out, store, manifest, {"README.md": dataset_card(manifest).encode(), "failures.jsonl": b""}, outcome.batch_keys
    )
    write_report(out)


def synthetic_dataset(out, count: int, settings: Settings | None = None, decisions=None, **options) -> str:
    out, settings = storage.absolute(out), settings or Settings()
    refs = list(verified_clips(count, out, settings, **options))
    shard_and_publish(lambda: refs, out, settings, decisions=decisions or {})
    return out
