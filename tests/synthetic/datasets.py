"""Datasets from made-up perception and drawn frames, so that the later stages can be run at any size without models."""

from collections.abc import Iterator

import apache_beam as beam
import numpy as np

from gift.building.previous import previous_dataset, save_subjects
from gift.building.run import publish_outcome
from gift.pipelines.graph import Wiring, wire_shards
from gift.pipelines.plan import Plan, work_store
from gift.pipelines.runners import open_runner, run_pipeline
from gift.pipelines.settings import Settings
from gift.report import write_report
from gift.review.log import read_corrections, read_log, standing_by_source
from gift.runtime import storage
from gift.runtime.hashing import digest
from gift.schemas.corrections import standing_corrections
from gift.schemas.ids import clip_id_of
from gift.transforms.clip import MEDIA_PARTS
from gift.transforms.corrections.stage import Correct
from gift.transforms.decode.stage import store_parts
from gift.transforms.elements import ClipRef, Embedded
from gift.transforms.engine.cache import CachedStage
from gift.transforms.engine.store import Store, source_folder
from gift.transforms.generate.stage import Generate
from gift.transforms.ingest.splits import choose_split
from gift.transforms.propose.stage import Propose
from gift.transforms.questions.stage import Questions
from gift.transforms.score.stage import Learned, Score
from gift.transforms.select.fingerprint import Fingerprint
from gift.transforms.settings import IngestSettings
from gift.transforms.shard.outcome import Outcome
from gift.transforms.verify.stage import Verify
from tests.synthetic import scene
from tests.synthetic.media import drawn_media

MODELS = {"frames": "google/siglip-base-patch16-224@synthetic", "writer": "composer@1"}


def perceived_clip(
    number: int,
    store: Store,
    *,
    light: bool = False,
    lines: list[str] = scene.LINES,
    ingest: IngestSettings | None = None,
) -> ClipRef:
    source_id = digest("synthetic", number, length=20)
    decoded = drawn_media(number, light=light)
    transcript = scene.transcript(number, lines)
    width = 8 if light else 768
    vectors = np.eye(width, dtype=np.float16)[(number + np.arange(len(decoded.frames))) % width]
    perceived = scene.perceived(number, transcript.utterances, decoded.frame_times)
    results = {
        "transcribe": scene.without_speakers(transcript),
        "embed": Embedded(width, vectors.tobytes()),
        "people": scene.linked(transcript, perceived),
        "perceive": perceived,
    }
    names = {stage: f"{source_folder(source_id)}/{stage}-{digest(light, lines)}" for stage in (*MEDIA_PARTS, *results)}
    entries = store_parts(decoded, store, names)
    entries |= {stage: store.put(names[stage], result) for stage, result in results.items()}
    return ClipRef(
        scene.SPAN.start,
        scene.SPAN.end,
        clip_id=clip_id_of(source_id, scene.SPAN),
        source_id=source_id,
        uri=f"synthetic/clip-{number}.mp4",
        media="video",
        split=choose_split(source_id, [], [], ingest or IngestSettings()),
        results=entries,
    )


def _never_entailed(premises, hypotheses) -> np.ndarray:
    return np.zeros((len(premises), 2))


class _VerifyByRules(Verify):
    def revisions(self) -> dict[str, str]:
        return {}

    def load(self):
        return _never_entailed


class _ProposeByRules(Propose):
    def revisions(self) -> dict[str, str]:
        return {"proposer": self.settings.model}

    def load(self):
        return super().load()._replace(judge=_never_entailed)


def _rising(embeddings: np.ndarray, hints: list[str]) -> np.ndarray:
    return np.tile(np.linspace(0, 1, len(embeddings)), (len(hints), 1))


def later_stages(settings: Settings, store: Store) -> list[CachedStage]:
    sections = settings.propose, settings.questions, settings.verify, settings.endpoint
    stages = [
        Questions(settings.questions),
        *([_ProposeByRules(*sections, store)] if settings.propose.route else []),
        Score(settings.score, settings.embed, Learned("synthetic", __name__, lambda: _rising)),
        Generate(settings.generate, settings.endpoint, store, settings.questions.imported_options),
        _VerifyByRules(settings.verify),
        Fingerprint(),
    ]
    return [CachedStage(stage, store) for stage in stages]


def finished(ref: ClipRef, store: Store, settings: Settings | None = None) -> ClipRef:
    for stage in later_stages(settings or Settings(), store):
        ref = stage(ref)
    return ref


def verified_clips(count: int, out: str, settings: Settings, **options) -> Iterator[ClipRef]:
    store = work_store(out)
    corrections = standing_corrections(read_corrections(out))
    stages = [CachedStage(Correct(corrections), store)] if corrections else []
    stages += later_stages(settings, store)
    for number in range(count):
        ref = perceived_clip(number, store, ingest=settings.ingest, **options)
        for stage in stages:
            ref = stage(ref)
        yield ref


def shard_and_publish(make_refs, out: str, settings: Settings) -> None:
    """`make_refs` is called inside the pipeline, and yields verified ClipRefs."""
    if previous := previous_dataset(out):
        save_subjects(previous, out)
    with open_runner(None, []) as runner:
        wiring = Wiring(out, "runs/replay", runner.shuffler, standing_by_source(read_log(out)))

        def wire(pipeline):
            wire_shards(pipeline | beam.Create([None]) | beam.FlatMap(lambda _: make_refs()), settings, wiring)

        run_pipeline(runner, wire)
    storage.write(storage.join(out, "failures.jsonl"), b"")
    outcome = work_store(out).get("runs/replay-outcome", Outcome)
    publish_outcome(outcome, Plan("synthetic", [], settings), MODELS, out, previous)
    write_report(out)


def synthetic_dataset(out, count: int, settings: Settings | None = None, **options) -> str:
    out, settings = storage.absolute(out), settings or Settings()
    refs = list(verified_clips(count, out, settings, **options))
    shard_and_publish(lambda: refs, out, settings)
    return out
