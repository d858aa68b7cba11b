"""The one graph that every runner runs. A single-stage command runs the part of it up to that stage."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import apache_beam as beam

from gift.pipelines.plan import Plan, work_store
from gift.pipelines.runners.worker_secrets import RequireKey
from gift.pipelines.settings import Settings
from gift.schemas.corrections import Correction
from gift.schemas.reviews import Decision
from gift.schemas.types import Failure
from gift.transforms.corrections.stage import Correct
from gift.transforms.decisions.stage import PlaceDecisions, withdrawn_in
from gift.transforms.decode import stage as decode
from gift.transforms.elements import ClipRef, Source
from gift.transforms.engine import progress
from gift.transforms.engine.cache import CachedStage
from gift.transforms.engine.notices import Notice
from gift.transforms.engine.shuffle import Shuffler
from gift.transforms.engine.stage import Stage
from gift.transforms.engine.store import Store
from gift.transforms.engine.transform import Outputs, apply_chain, apply_overlapped, chains_of
from gift.transforms.ingest.stage import ingest
from gift.transforms.questions.stage import Questions
from gift.transforms.routes.endpoint import check_endpoint
from gift.transforms.select.stage import Select
from gift.transforms.settings import DecodeSettings, EndpointSettings
from gift.transforms.shard.outcome import Outcome, add_outcomes
from gift.transforms.shard.stage import WriteShards
from gift.transforms.transcribe.stage import Transcribe, transcript_notices


@dataclass(frozen=True)
class Wiring:
    """`run` begins the names under which this run leaves its outcome in the work store."""

    out: str
    run: str
    shuffler: Shuffler
    decisions: Mapping[str, Sequence[Decision]] = field(default_factory=dict)
    forgotten: frozenset[str] = frozenset()
    gpu: str | None = None
    corrections: Mapping[str, Sequence[Correction]] = field(default_factory=dict)


def wire(pipeline: beam.Pipeline, plan: Plan, stages: Sequence[CachedStage], until: str, wiring: Wiring) -> None:
    store, settings = work_store(wiring.out), plan.settings
    steps = ingest(pipeline, plan.intake(wiring.out, wiring.forgotten), wiring.shuffler, settings.resources)
    sources = steps[-1].elements
    if models := _endpoint_models(settings, {cached.stage.name for cached in stages}):
        sources |= RequireKey(settings.endpoint.key_variable)
        sources |= "check endpoint" >> beam.ParDo(_CheckEndpoint(settings.endpoint, models, store))
    stages = _with_review(stages, settings, wiring)
    chains = chains_of(stages, wiring.shuffler)
    beside_decoding = chains[0] if chains and wiring.shuffler.is_local else []
    if until != "ingest":
        steps.append(_decode(sources, settings, wiring, [cached.stage.name for cached in beside_decoding]))
    for chain in chains:
        hints = {"accelerator": wiring.gpu} if wiring.gpu and _uses_a_gpu(chain[0].stage) else {}
        shuffler = None if chain is beside_decoding else wiring.shuffler
        steps.append(apply_chain(steps[-1].elements, chain, shuffler, settings.resources, **hints))
    if until == "shard":
        wire_shards(steps[-1].elements, settings, wiring)
    lines = [step.failures for step in steps]
    if any(cached.stage.name == Transcribe.name for cached in stages):
        lines.append(steps[-1].elements | "speech notices" >> beam.FlatMap(transcript_notices, store))
    _ = (
        lines
        | "failures" >> beam.Flatten()
        | "gather failures" >> beam.combiners.ToList()
        | beam.Map(_keep_failures, store, wiring.run)
    )


def wire_shards(refs: beam.PCollection, settings: Settings, wiring: Wiring) -> None:
    store, shuffler = work_store(wiring.out), wiring.shuffler
    if wiring.decisions:
        placing = CachedStage(PlaceDecisions(wiring.decisions), store)
        refs = apply_chain(refs, [placing], shuffler, settings.resources).elements
    withdrawn = functools.partial(withdrawn_in, store=store)
    _ = (
        refs
        | Select(settings.select, withdrawn, store, shuffler)
        | WriteShards(wiring.out, settings.shard, store, shuffler)
        | "add up" >> beam.CombineGlobally(add_outcomes)
        | beam.Map(_keep_outcome, store, wiring.run)
    )


def _with_review(stages: Sequence[CachedStage], settings: Settings, wiring: Wiring) -> list[CachedStage]:
    """Questions are asked of the corrected scene, and those that people approved are asked again."""
    reviewed: list[Stage] = [Correct(wiring.corrections)] if wiring.corrections else []
    reviewed.append(Questions(settings.questions, wiring.decisions))
    instead = [CachedStage(stage, work_store(wiring.out)) for stage in reviewed]
    return [own for cached in stages for own in (instead if cached.stage.name == Questions.name else [cached])]


def _endpoint_models(settings: Settings, stage_names: set[str]) -> list[str]:
    uses = {
        "propose": (settings.propose.route, settings.propose.model or ""),
        "generate": (settings.generate.writer, settings.generate.model),
    }
    return [model for name, (route, model) in uses.items() if route == "endpoint" and name in stage_names]


class _CheckEndpoint(beam.DoFn):
    """On the workers, which may reach what the launcher cannot; and before the costly stages."""

    def __init__(self, endpoint: EndpointSettings, models: list[str], store: Store) -> None:
        self._endpoint, self._models, self._store = endpoint, models, store

    def start_bundle(self) -> None:  # Not in setup, which would come before the plainer check for a missing key.
        for model in self._models:
            check_endpoint(self._endpoint, model, self._store)

    def process(self, element: Any) -> Iterator[Any]:
        yield element


def _uses_a_gpu(stage: Stage) -> bool:
    return bool(stage.backend) and not stage.stays_on_cpu


def _decode(sources: beam.PCollection, settings: Settings, wiring: Wiring, bars: Sequence[str]) -> Outputs:
    """`bars` are of the stages that run meanwhile. Until a source has been cut, they count its likely clips."""
    store = work_store(wiring.out)
    counted = sources | "count clips" >> beam.ParDo(_ExpectClips(bars, settings.decode))
    dealt = wiring.shuffler.spread("deal decode", counted, progress=["decode"])
    work = functools.partial(_decode_one, store=store, settings=settings, bars=bars)
    return apply_overlapped(dealt, "decode", work, decode.MEMORY, settings.resources)


class _ExpectClips(beam.DoFn):
    def __init__(self, bars: Sequence[str], settings: DecodeSettings) -> None:
        self._bars, self._settings = bars, settings

    def process(self, source: Source) -> Iterator[Source]:
        for bar in self._bars:
            progress.expect(bar, _likely_clips(source, self._settings))
        yield source


def _decode_one(source: Source, store: Store, settings: Settings, bars: Sequence[str]) -> list[ClipRef | Failure]:
    outputs = decode.decode_or_fail(source, store, settings.decode, settings.ingest)
    for bar in bars:
        progress.expect(bar, sum(isinstance(own, ClipRef) for own in outputs) - _likely_clips(source, settings.decode))
    return outputs


def _likely_clips(source: Source, settings: DecodeSettings) -> int:
    return max(1, round((source.probe.seconds or 0) / settings.clip_seconds))


def _keep_outcome(outcome: Outcome, store: Store, run: str) -> None:
    store.put(f"{run}-outcome", outcome)


def _keep_failures(failures: list[Failure], store: Store, run: str) -> None:
    notices = {line for line in failures if isinstance(line, Notice)}
    store.put(f"{run}-failures", (sorted(set(failures) - notices), sorted(notices)))
