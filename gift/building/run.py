"""Runs a plan: takes the output folder, runs the graph, and publishes what it made."""

import sys
import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from gift.building.lease import leased
from gift.building.ownership import check_folders
from gift.pipelines.clip_stages import bind, stages_until
from gift.pipelines.graph import Wiring, wire
from gift.pipelines.plan import Plan, save_plan, work_store
from gift.pipelines.runners import Counters, Runner, check_launch, open_runner, run_pipeline, wired
from gift.pipelines.runners.dataflow import described
from gift.runtime import ffmpeg, resources, storage
from gift.runtime.errors import GiftError
from gift.schemas.ids import dataset_checksum
from gift.schemas.reviews import FORGOTTEN_FILE, REVIEW_FILE, Decision, parse_log, standing
from gift.schemas.types import FORMAT_VERSION, Failure, Manifest
from gift.transforms.engine import progress
from gift.transforms.engine.cache import CachedStage
from gift.transforms.engine.store import Store
from gift.transforms.shard.card import dataset_card
from gift.transforms.shard.outcome import Outcome
from gift.transforms.shard.publish import publish
from gift.transforms.shard.tally import Tally


class Summary(Struct, frozen=True):
    """What a run did. `stages` has Beam's counters; `counts` is the manifest's, once there is a dataset."""

    out: str
    until: str
    seconds: float
    stages: Counters
    failures: int
    counts: Tally


def run_plan(
    plan: Plan,
    out: str,
    *,
    until: str = "shard",
    runner: str | None = None,
    beam_options: Sequence[str] = (),
    show_progress: bool = True,
    on_published: Callable[[], object] = lambda: None,
) -> Summary:
    began, store, run = time.monotonic(), work_store(out), f"runs/{uuid.uuid4().hex}"
    check_launch(runner, beam_options, plan.locations(out))
    storage.configure(beam_options)
    check_folders(plan.source, out)
    with open_runner(runner, beam_options) as engine, leased(store) as confirm:
        ffmpeg.program("ffmpeg")
        resources.limit(plan.settings.resources.cores, plan.settings.resources.memory_gb)
        stages = bind(stages_until(plan.settings, store, until), store)
        if show_progress and not engine.is_local:
            print("The job is starting; its progress is on the runner's own pages. Keep this running.", file=sys.stderr)
        with progress.shown(show_progress and engine.is_local):
            counters = _run_graph(plan, out, stages, until, run, engine)
        confirm()
        failures, outcome = _collect(out, run, until)
        unit = "sources" if until == "ingest" else "clips"
        if not (outcome.shards if outcome else counters.get(until, {}).get(unit)):
            raise GiftError(f"Nothing usable was found in {plan.source}.{_first_of(failures)}")
        tally = outcome.tally if outcome else {}
        summary = Summary(out, until, time.monotonic() - began, counters, len(failures), tally)
        _remember(summary, store)
        if outcome:
            models = {role: name for stage in stages for role, name in stage.revisions.items()}
            manifest = manifest_of(outcome, plan, models)
            publish(out, store, manifest, {"README.md": dataset_card(manifest).encode()}, outcome.batch_keys)
            on_published()
    return msgspec.structs.replace(summary, seconds=time.monotonic() - began)


def _run_graph(plan: Plan, out: str, stages: Sequence[CachedStage], until: str, run: str, engine: Runner) -> Counters:
    save_plan(plan, out)
    for leftover in ("runs", "spent"):
        storage.delete_tree(work_store(out).uri(leftover))
    wiring = Wiring(out, run, engine.shuffler, decisions_by_source(out), forgotten_sources(out), engine.gpu)
    return run_pipeline(engine, lambda pipeline: wire(pipeline, plan, stages, until, wiring))


def _collect(out: str, run: str, until: str) -> tuple[list[Failure], Outcome | None]:
    """What the graph left in the work store. Failures are written out even where nothing else is."""
    store = work_store(out)
    failures = store.get(f"{run}/failures", list[Failure])
    storage.write(storage.join(out, "failures.jsonl"), msgspec.json.Encoder().encode_lines(failures))
    outcome = store.get(f"{run}/outcome", Outcome) if until == "shard" else None
    storage.delete_tree(store.uri("runs"))
    return failures, outcome


def _first_of(failures: Sequence[Failure]) -> str:
    return f" {len(failures)} failed; the first is {failures[0].source_uri}: {failures[0].error}." if failures else ""


def _remember(summary: Summary, store: Store) -> None:
    """For the report: the latest counts, with the time of all runs, since a rerun takes its results from the cache."""
    earlier = store.find("summary", Summary)
    before = earlier.stages if earlier else {}
    stages = before | {
        name: counted | {"work_ms": counted.get("work_ms", 0) + before.get(name, {}).get("work_ms", 0)}
        for name, counted in summary.stages.items()
    }
    store.put("summary", msgspec.structs.replace(summary, stages=stages))


def dataflow_request(plan: Plan, out: str, until: str, beam_options: Sequence[str]) -> Any:
    """The job that Dataflow would be sent, built without reaching Google or the buckets."""
    check_launch("dataflow", beam_options, plan.locations(out))
    with open_runner("dataflow", [*beam_options, "--dry_run=true", "--no_auth"]) as engine:
        stages, wiring = (
            bind(stages_until(plan.settings, work_store(out), until), work_store(out)),
            Wiring(out, "runs/dry", engine.shuffler, gpu=engine.gpu),
        )
        return described(wired(engine, lambda pipeline: wire(pipeline, plan, stages, until, wiring)).run().job)


def manifest_of(outcome: Outcome, plan: Plan, models: dict[str, str]) -> Manifest:
    settings = msgspec.to_builtins(plan.settings)
    del settings["endpoint"]  # Its address may hold a secret, and a dataset gets shared.
    checksum = dataset_checksum(outcome.shards)
    return Manifest(FORMAT_VERSION, checksum, settings, models, outcome.tally, outcome.shards, outcome.engines)


def forgotten_sources(out: str) -> frozenset[str]:
    uri = storage.join(out, FORGOTTEN_FILE)
    return frozenset(storage.read(uri).decode("utf-8-sig").split() if storage.exists(uri) else ())


def decisions_by_source(out: str) -> dict[str, list[Decision]]:
    uri, by_source = storage.join(out, REVIEW_FILE), defaultdict(list)
    for _, decision in sorted(standing(parse_log(storage.read(uri) if storage.exists(uri) else b"")).items()):
        by_source[decision.source_id].append(decision)
    return dict(by_source)
