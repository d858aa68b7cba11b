"""Runs a plan: takes the output folder, runs the graph, and publishes what it made."""

import sys
import time
import uuid
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from gift.building import absent_sources, batch_files
from gift.building.card_file import CARD_FILE, updated_card
from gift.building.lease import leased
from gift.building.ownership import check_folders, check_output
from gift.building.previous import forgotten_sources, lost_log_notices, previous_dataset, save_subjects
from gift.building.summary import Summary, remember, with_review_counts
from gift.pipelines.clip_stages import bind, stages_until
from gift.pipelines.graph import Wiring, wire
from gift.pipelines.latest_people import clear_latest_run, with_noted_people
from gift.pipelines.plan import Plan, save_plan, work_store
from gift.pipelines.runners import Counters, Runner, check_launch, open_runner, run_pipeline
from gift.review.corrected import CorrectedDataset
from gift.review.log import read_corrections, read_log, standing_by_source
from gift.review.standing import Standing
from gift.runtime import ffmpeg, resources, storage
from gift.runtime.devices import cpu_notice
from gift.runtime.errors import DamagedEntry, GiftError
from gift.schemas.corrections import standing_corrections
from gift.schemas.dataset import Dataset
from gift.schemas.ids import dataset_checksum
from gift.schemas.types import FORMAT_VERSION, Failure, Manifest
from gift.transforms.engine import model_cache, progress
from gift.transforms.engine.cache import CachedStage
from gift.transforms.engine.notices import NOTICES_FILE, Notice, counted_by_kind, first_few
from gift.transforms.routes import budget
from gift.transforms.shard.outcome import Outcome
from gift.transforms.shard.publish import publish

_FEWEST_TO_VALIDATE_ON = 30  # Ten for each stage of training.


class _Result(NamedTuple):
    counters: Counters
    failures: list[Failure]
    notices: list[Notice]
    outcome: Outcome | None  # None where the run ends before `shard`.


def run_plan(
    plan: Plan,
    out: str,
    *,
    until: str = "shard",
    runner: str | None = None,
    beam_options: Sequence[str] = (),
    show_progress: bool = True,
    drop_missing: bool = False,
    on_published: Callable[[], object] = lambda: None,
) -> Summary:
    """A run that fails leaves an earlier dataset, with its plan and its failures, as it was."""
    began, store = time.monotonic(), work_store(out)
    check_launch(runner, beam_options, plan.locations(out))
    storage.configure(beam_options)
    check_output(out)
    previous = previous_dataset(out)
    known_sources = absent_sources.sources_of(previous, forgotten_sources(out)) if previous else {}
    if not drop_missing:
        absent_sources.require_most_listed(known_sources, plan, out)
    check_folders(plan.source, out)
    resources.limit(plan.settings.resources.cores, plan.settings.resources.memory_gb)

    with open_runner(runner, beam_options) as engine, leased(store) as confirm_lease:
        ffmpeg.program("ffmpeg")
        stages = bind(stages_until(plan.settings, store, until), store)
        if previous:
            save_subjects(previous, out)
        else:
            save_plan(plan, out)
        uses_files = plan.settings.propose.route == "files" and any(c.stage.name == "propose" for c in stages)
        batch, notices = batch_files.read_replies(out, store) if uses_files else (Counter[str](), [])
        result = _run_graph(plan, out, stages, until, engine, show_progress)
        confirm_lease()
        if uses_files:
            batch["waiting"] = batch_files.write_requests(out, store)
        if not previous:
            _write_lists(result, out)
        dropped = absent_sources.dropped_sources(known_sources, result.outcome.sources) if result.outcome else []
        if not drop_missing:
            absent_sources.require_most(known_sources, dropped, out)
        if batch["waiting"] and result.outcome and not result.outcome.tally.get("records"):
            result, until = result._replace(outcome=None), "verify"  # All its records are still to come.
        _require_output(result, until, plan.source, has_previous=bool(previous))

        save_plan(plan, out)
        _write_lists(result, out)
        notices += [f"{own.source_uri}: {own.error}." for own in first_few(result.notices)]
        notices += _over_budget(stages) if engine.is_local else []
        notices += _idle_gpu(engine, result.outcome)
        summary = Summary(out, until, 0.0, result.counters, len(result.failures), {}, dropped, notices=notices)
        summary = replace(summary, batch=dict(batch), noticed=counted_by_kind(result.notices))
        remember(summary, store)
        if result.outcome:
            models = {role: name for stage in stages for role, name in stage.revisions.items()}
            publish_outcome(result.outcome, plan, models, out, previous)
            on_published()
            notices += lost_log_notices(previous, out) if previous else []
            published = Dataset(out)
            notices += _small_validation_split(published)
            summary = replace(summary, counts=result.outcome.tally, notices=notices)
            summary = with_review_counts(summary, Standing(published), CorrectedDataset(published))
    return replace(summary, seconds=time.monotonic() - began)


def publish_outcome(outcome: Outcome, plan: Plan, models: dict[str, str], out: str, previous: Dataset | None) -> None:
    settings = msgspec.to_builtins(plan.settings)
    del settings["endpoint"]  # Its address may hold a secret, and a dataset gets shared.
    checksum = dataset_checksum(outcome.shards)
    manifest = Manifest(FORMAT_VERSION, checksum, settings, models, outcome.tally, outcome.shards, outcome.engines)
    card = updated_card(out, manifest, previous.manifest if previous else None)
    clear_latest_run(work_store(out))
    publish(out, work_store(out), manifest, {CARD_FILE: card.encode()}, outcome.batch_keys)


def _run_graph(
    plan: Plan, out: str, stages: Sequence[CachedStage], until: str, engine: Runner, show_progress: bool
) -> _Result:
    store, run = work_store(out), f"runs/{uuid.uuid4().hex}"
    decisions = standing_by_source(read_log(out))
    corrections = standing_corrections(read_corrections(out))
    wiring = Wiring(out, run, engine.shuffler, decisions, forgotten_sources(out), engine.gpu, corrections)
    if until != "shard":
        stages = with_noted_people(stages, plan, run, store)
    if show_progress and not engine.is_local:
        print("The job is starting; its progress is on the runner's own pages. Keep this running.", file=sys.stderr)

    def attempt() -> Counters:
        with progress.shown(show_progress and engine.is_local):
            return run_pipeline(engine, lambda pipeline: wire(pipeline, plan, stages, until, wiring))

    store.delete_named(budget.FOLDER, "[0-9a-f]{32}")
    try:
        counters = attempt()
    except DamagedEntry:
        store.drop_damaged()
        counters = attempt()
    failures, notices = store.get(f"{run}-failures", tuple[list[Failure], list[Notice]])
    outcome = store.get(f"{run}-outcome", Outcome) if until == "shard" else None
    store.delete_named("runs", "[0-9a-f]{32}[-/](failures|outcome)")
    return _Result(counters, failures, notices, outcome)


def _write_lists(result: _Result, out: str) -> None:
    for name, lines in (("failures.jsonl", result.failures), (NOTICES_FILE, result.notices)):
        storage.write(storage.join(out, name), msgspec.json.Encoder().encode_lines(lines))


def _require_output(result: _Result, until: str, source: str, *, has_previous: bool) -> None:
    kept = " The dataset is as it was." if has_previous else ""
    failed = ""
    if result.failures:
        first = result.failures[0]
        failed = f" {len(result.failures)} failed; the first is {first.source_uri}: {first.error}."
    elif result.notices:
        failed = f" {result.notices[0].source_uri}: {result.notices[0].error}."
    unit = "sources" if until == "ingest" else "clips"
    if not (result.outcome.shards if result.outcome else result.counters.get(until, {}).get(unit)):
        raise GiftError(f"Nothing usable was found in {source}.{failed}{kept}")
    if result.outcome is None or result.outcome.tally.get("records"):
        return
    if reasons := result.outcome.tally.get("rejected"):
        commonest = max(reasons, key=reasons.__getitem__)
        cause = f"The commonest reason is `{commonest}`, for {reasons[commonest]:,.0f} of {sum(reasons.values()):,.0f}."
    else:
        cause = "No question could be asked of its clips: gift needs a face, speech, a sound or a question of yours."
    raise GiftError(f"No record was kept from {source}. {cause}{failed}{kept}")


def _small_validation_split(dataset: Dataset) -> list[str]:
    count = dataset.count(split="validation")
    if count >= _FEWEST_TO_VALIDATE_ON:
        return []
    return [
        f"The validation split has {count} records, too few for training to choose its best checkpoint by. "
        "Add videos, or raise ingest.validation_share."
    ]


def _idle_gpu(engine: Runner, outcome: Outcome | None) -> list[str]:
    if engine.gpu and outcome and not any("cuda" in own for engines in outcome.engines.values() for own in engines):
        return ["An accelerator was asked for, but every result is a CPU's. The workers' logs say why."]
    notice = None if engine.gpu else cpu_notice()
    return [notice] if notice else []


def _over_budget(stages: Sequence[CachedStage]) -> list[str]:
    budget = resources.memory_budget_gb()
    needs = {cached.stage.name: model_cache.least_gb(cached.stage.memory) for cached in stages}
    if over := [f"{name} ({needed:.1f} GB)" for name, needed in needs.items() if needed > budget]:
        return [f"The memory budget of {budget:.1f} GB is less than these stages need even alone: {', '.join(over)}."]
    return []
