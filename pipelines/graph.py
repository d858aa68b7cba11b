"""The one graph that every runner runs. A single-stage command runs the part of it up to that stage."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import apache_beam as beam
from msgspec import Struct

from gift.pipelines.plan import Plan, work_store
from gift.pipelines.settings import Settings
from gift.pipelines.stages import STAGES
from gift.schemas.reviews import Decision
from gift.schemas.types import Failure, Shard
from gift.transforms.decode.stage import Decode
from gift.transforms.embed.stage import Embed
from gift.transforms.engine import counters
from gift.transforms.engine.shuffle import Shuffler
from gift.transforms.engine.stage import CachedStage, RunStage, Stage
from gift.transforms.engine.store import Store
from gift.transforms.generate.stage import Generate
from gift.transforms.ingest.stage import Ingest
from gift.transforms.perceive.registry import perception_stages
from gift.transforms.questions.stage import Questions
from gift.transforms.score.stage import Score
from gift.transforms.select.stage import Select
from gift.transforms.shard.stage import Batch, WriteShards
from gift.transforms.shard.tally import Tally, add_tallies
from gift.transforms.transcribe.stage import Transcribe
from gift.transforms.verify.stage import Verify


class Outcome(Struct):
    """What the graph hands back to the launcher: one entry a file, never one a record."""

    shards: list[Shard]
    tally: Tally
    batch_keys: list[str]


@dataclass(frozen=True)
class Wiring:
    """`run` names the folder in the work store where this run leaves its outcome."""

    out: str
    run: str
    shuffler: Shuffler
    decisions: Mapping[str, Sequence[Decision]] = field(default_factory=dict)
    forgotten: frozenset[str] = frozenset()
    gpu: str | None = None


def clip_stages(settings: Settings, store: Store, until: str) -> list[CachedStage]:
    """Binding a stage fetches its models, so a missing one stops the run before any work."""
    return [CachedStage(stage, store) for stage in stages_until(settings, store, until)]


def stages_until(settings: Settings, store: Store, until: str) -> list[Stage]:
    def scoring() -> Stage:
        if settings.score.sampler is None:
            return Score(settings.score, settings.embed)
        from gift.pipelines.learned_scorer import learned_scorer

        return Score(settings.score, settings.embed, learned_scorer(settings.score.sampler, settings.embed))

    makers: dict[str, Callable[[], Sequence[Stage]]] = {
        "transcribe": lambda: [Transcribe(settings.transcribe)],
        "embed": lambda: [Embed(settings.embed)],
        "perceive": lambda: perception_stages(settings.perceive),
        "questions": lambda: [Questions(settings.questions)],
        "score": lambda: [scoring()],
        "generate": lambda: [
            Generate(settings.generate, settings.endpoint, store, settings.questions.imported_options)
        ],
        "verify": lambda: [Verify(settings.verify)],
    }
    wanted = list(STAGES)[: list(STAGES).index(until) + 1]
    return [stage for name in wanted if name in makers for stage in makers[name]()]


def wire(pipeline: beam.Pipeline, plan: Plan, stages: Sequence[CachedStage], until: str, wiring: Wiring) -> None:
    store, settings, shuffler = work_store(wiring.out), plan.settings, wiring.shuffler
    elements, failed = pipeline | Ingest(
        plan.source,
        plan.annotation_files,
        plan.not_sources(wiring.out),
        wiring.forgotten,
        settings.ingest,
        store,
        shuffler,
    )
    steps: list[tuple[str, Any]] = [("decode", Decode(store, settings.decode, settings.ingest))] * (until != "ingest")
    for stage in stages:
        hints = {"accelerator": wiring.gpu} if wiring.gpu and stage.stage.holds_models else {}
        steps.append((stage.stage.name, RunStage(stage).with_resource_hints(**hints)))
    failures = [failed]
    for name, transform in steps:
        # Dealing afresh spreads a long video's clips over the workers, and keeps two stages' models apart in time.
        announced = elements | f"expect {name}" >> beam.Map(counters.announced, name)
        outputs = shuffler.spread(f"deal {name}", announced) | transform
        elements = outputs.refs
        failures.append(outputs[counters.FAILURES])
    if until == "shard":
        wire_shards(elements, settings, wiring)
    _ = (
        failures
        | "failures" >> beam.Flatten()
        | "gather failures" >> beam.combiners.ToList()
        | beam.Map(_keep_failures, store, wiring.run)
    )


def wire_shards(refs: beam.PCollection, settings: Settings, wiring: Wiring) -> None:
    store, shuffler = work_store(wiring.out), wiring.shuffler
    withdrawn = frozenset(d.record_id for own in wiring.decisions.values() for d in own if d.verdict != "accepted")
    _ = (
        refs
        | Select(settings.select, withdrawn, store, shuffler)
        | WriteShards(wiring.out, settings.shard, wiring.decisions, store, shuffler)
        | beam.Map(_as_outcome)
        | "add up" >> beam.CombineGlobally(_add_outcomes)
        | beam.Map(_keep_outcome, store, wiring.run)
    )


def _as_outcome(batch: Batch) -> Outcome:
    return Outcome(batch.shards, batch.tally, [batch.key])


def _add_outcomes(parts: Iterable[Outcome]) -> Outcome:
    outcomes = list(parts)
    shards = sorted((shard for outcome in outcomes for shard in outcome.shards), key=lambda shard: shard.path)
    return Outcome(shards, add_tallies(o.tally for o in outcomes), [key for o in outcomes for key in o.batch_keys])


def _keep_outcome(outcome: Outcome, store: Store, run: str) -> None:
    store.put(f"{run}/outcome", outcome)


def _keep_failures(failures: list[Failure], store: Store, run: str) -> None:
    store.put(f"{run}/failures", sorted(set(failures)))
