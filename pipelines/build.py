"""Runs a plan: takes the output folder, runs the graph, and publishes what it made."""

import sys
import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from gift.pipelines.graph import Outcome, Wiring, clip_stages, wire
from gift.pipelines.lease import leased
from gift.pipelines.plan import Plan, save_plan, work_store
from gift.pipelines.runners import Counters, check_reach, open_runner, run_pipeline, wired
from gift.pipelines.runners.dataflow import described
from gift.schemas.errors import GiftError, UsageError
from gift.schemas.identity import dataset_checksum
from gift.schemas.reviews import FORGOTTEN_FILE, REVIEW_FILE, Decision, parse_log, standing
from gift.schemas.types import FORMAT_VERSION, Failure, Manifest
from gift.transforms import ffmpeg, progress, storage
from gift.transforms.shard.card import dataset_card
from gift.transforms.shard.publish import publish
from gift.transforms.shard.tally import Tally
from gift.transforms.store import Store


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
    check_reach(runner, beam_options, [plan.source, out, *(file.uri for file in plan.annotation_files)])
    with open_runner(runner, beam_options) as engine:
        storage.require_reachable(plan.source)
        storage.require_reachable(out)
        _check_folders(plan.source, out)
        with leased(store) as confirm, progress.shown(show_progress and engine.is_local):
            ffmpeg.program("ffmpeg")
            if show_progress and not engine.is_local:
                print(
                    "The job is starting; its progress is on the runner's own pages. Keep this running.",
                    file=sys.stderr,
                )
            stages = clip_stages(plan.settings, store, until)
            save_plan(plan, out)
            for leftover in ("runs", "spent"):
                storage.delete_tree(store.uri(leftover))
            wiring = Wiring(out, run, engine.shuffler, decisions_by_source(out), forgotten_sources(out), engine.gpu)
            counters = run_pipeline(engine, lambda pipeline: wire(pipeline, plan, stages, until, wiring))
            confirm()
            failures = store.get(f"{run}/failures", list[Failure])
            storage.write(storage.join(out, "failures.jsonl"), msgspec.json.Encoder().encode_lines(failures))
            outcome = store.get(f"{run}/outcome", Outcome) if until == "shard" else None
            storage.delete_tree(store.uri("runs"))
            if not (
                outcome.shards if outcome else counters.get(until, {}).get("sources" if until == "ingest" else "clips")
            ):
                first = (
                    f" {len(failures)} failed; the first is {failures[0].source_uri}: {failures[0].error}."
                    if failures
                    else ""
                )
                raise GiftError(f"Nothing usable was found in {plan.source}.{first}")
            summary = Summary(
                out, until, time.monotonic() - began, counters, len(failures), outcome.tally if outcome else {}
            )
            _remember(summary, store)
            if outcome:
                models = {role: name for stage in stages for role, name in stage.revisions.items()}
                manifest = manifest_of(outcome, plan, models)
                publish(out, store, manifest, {"README.md": dataset_card(manifest).encode()}, outcome.batch_keys)
                on_published()
    return msgspec.structs.replace(summary, seconds=time.monotonic() - began)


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
    check_reach("dataflow", beam_options, [plan.source, out])
    with open_runner("dataflow", [*beam_options, "--dry_run=true", "--no_auth"]) as engine:
        stages, wiring = (
            clip_stages(plan.settings, work_store(out), until),
            Wiring(out, "runs/dry", engine.shuffler, gpu=engine.gpu),
        )
        return described(wired(engine, lambda pipeline: wire(pipeline, plan, stages, until, wiring)).run().job)


def manifest_of(outcome: Outcome, plan: Plan, models: dict[str, str]) -> Manifest:
    settings = msgspec.to_builtins(plan.settings)
    del settings["endpoint"]  # Its address may hold a secret, and a dataset gets shared.
    checksum = dataset_checksum(outcome.shards)
    return Manifest(FORMAT_VERSION, checksum, settings, models, outcome.tally, outcome.shards)


def forgotten_sources(out: str) -> frozenset[str]:
    uri = storage.join(out, FORGOTTEN_FILE)
    return frozenset(storage.read(uri).decode("utf-8-sig").split() if storage.exists(uri) else ())


def decisions_by_source(out: str) -> dict[str, list[Decision]]:
    uri, by_source = storage.join(out, REVIEW_FILE), defaultdict(list)
    for _, decision in sorted(standing(parse_log(storage.read(uri) if storage.exists(uri) else b"")).items()):
        by_source[decision.source_id].append(decision)
    return dict(by_source)


def _check_folders(source: str, out: str) -> None:
    """A build replaces README.md and clears old shards, so it must not be pointed at someone's own files."""
    if f"{source}/".startswith(f"{out}/") and not storage.stat(source):
        raise UsageError(f"The source {source} lies in the output folder {out}. Choose another --out.")
    if storage.is_local(source) and not storage.exists(source) and not any(sign in source for sign in "*?["):
        raise UsageError(f"{source} does not exist. Give a file, a folder, a glob or a manifest.")
    if storage.stat(out):
        raise UsageError(f"{out} is a file; --out needs a folder.")
    if storage.exists(work_store(out).uri("plan.json")):
        return
    card = storage.join(out, "README.md")
    if not (storage.exists(card) and b"# A GIFT dataset" in storage.read(card)):
        taken = [card, storage.join(out, "manifest.json")]
        taken = [uri for uri in taken if storage.exists(uri)]
        taken += [f.path for name in ("records", "clips", "rejected") for f in storage.walk(storage.join(out, name))]
        if taken:
            raise UsageError(f"{out} holds {taken[0]}, which gift did not write. Choose an empty or a new folder.")
