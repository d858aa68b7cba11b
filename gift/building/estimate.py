"""A dry run: builds a sample of the sources, and scales its cost up to all of them."""

import math
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from time import monotonic
from typing import NamedTuple

from msgspec import Struct

from gift.building.lease import leased
from gift.building.ownership import check_folders
from gift.building.previous import forgotten_sources
from gift.pipelines.clip_stages import bind, stages_until
from gift.pipelines.plan import Plan, work_store
from gift.pipelines.settings import Settings
from gift.runtime import resources, thread_pool
from gift.runtime.errors import GiftError
from gift.runtime.hashing import fraction
from gift.transforms.clip import ClipView
from gift.transforms.decode.stage import decode_or_fail
from gift.transforms.elements import ClipRef, Source
from gift.transforms.engine import model_cache
from gift.transforms.engine.cache import CachedStage
from gift.transforms.engine.scheduler import run_stage
from gift.transforms.engine.store import Store
from gift.transforms.generate.model_writer import body_for
from gift.transforms.generate.prompting import prompt_for, writer_prompts
from gift.transforms.generate.stage import briefs_of
from gift.transforms.ingest.inventory import Candidate, Intake, take_inventory
from gift.transforms.ingest.sources import Examined, examine, merge_into_sources
from gift.transforms.propose.stage import Propose
from gift.transforms.routes.tokens import prompt_tokens
from gift.transforms.shard.clip_rows import CLIP_PARTS

_SOURCES = 6
_CLIPS_A_SOURCE = 2
_OVERHEAD_SECONDS = 1  # Any clip, even an image, costs about as much as this much media.
_TOKENS_A_PRICE = 1e6


class Forecast(Struct, frozen=True):
    """`seconds` is by stage on this machine, less what was cached. A writer's reply tokens are a ceiling."""

    files: int
    sampled: int
    clips: int
    media_seconds: float
    seconds: dict[str, float]
    dataset_bytes: int
    work_bytes: int
    prompt_tokens: int
    reply_tokens: int
    cost: float


class _Sample(NamedTuple):
    """`scale` is how many of the source's files each one drawn stands for."""

    sources: list[Source]
    files: int
    sampled: int
    scale: float


class _Weighted(NamedTuple):
    """`weight` is how many of its source's clips it stands for."""

    ref: ClipRef
    weight: float


def forecast(plan: Plan, out: str) -> Forecast:
    settings, store = plan.settings, work_store(out)
    last_stage = "score" if settings.generate.writer == "endpoint" else "verify"
    check_folders(plan.source, out)
    with leased(store):
        resources.limit(settings.resources.cores, settings.resources.memory_gb)
        wanted = stages_until(settings, store, last_stage)
        is_remote = settings.propose.route != "local"
        unasked = next((stage for stage in wanted if isinstance(stage, Propose) and is_remote), None)
        stages = bind([stage for stage in wanted if stage is not unasked], store)
        intake = plan.intake(out, forgotten_sources(out))
        candidates = take_inventory(intake).candidates
        began = monotonic()
        sample = _sample(candidates, intake)
        with ThreadPoolExecutor(thread_pool.width()) as pool:
            decoded = list(pool.map(lambda source: _clips_of(source, settings, store), sample.sources))
        seconds = {"decode": monotonic() - began}
        weighted = [clip for refs in decoded for clip in _chosen(refs)]
        if not weighted:
            raise GiftError(f"Nothing usable was found in a sample of {plan.source}.")
        for stage in stages:
            weighted, seconds[stage.stage.name] = _timed(stage, weighted)
        model_cache.release()
        totals = _totals(weighted, settings, store, unasked)
    totals["media"] = sum(ref.seconds for refs in decoded for ref in refs if ref.is_cut)
    whole = Counter({name: math.ceil(value * sample.scale) for name, value in totals.items()})
    price = whole["prompt"] * settings.endpoint.input_price + whole["reply"] * settings.endpoint.output_price
    return Forecast(
        files=sample.files,
        sampled=sample.sampled,
        clips=whole["clips"],
        media_seconds=whole["media"],
        seconds={name: round(value * sample.scale, 1) for name, value in seconds.items()},
        dataset_bytes=whole["dataset"],
        work_bytes=whole["work"],
        prompt_tokens=whole["prompt"],
        reply_tokens=whole["reply"],
        cost=price / _TOKENS_A_PRICE,
    )


def _sample(candidates: list[Candidate], intake: Intake) -> _Sample:
    """A file that cannot be used costs nothing, in the sample as in the whole. A forgotten one gives up its place."""
    kept: list[Examined] = []
    forgotten = 0
    for candidate in sorted(candidates, key=lambda file: fraction(file.listed.uri.encode(errors="replace"))):
        if len(kept) == _SOURCES:
            break
        examined = examine(candidate, intake)
        if examined.is_forgotten:
            forgotten += 1
        else:
            kept.append(examined)
    sources = merge_into_sources((examined.file for examined in kept if examined.file), intake.settings)
    scale = len(candidates) / max(1, len(kept) + forgotten)
    return _Sample(list(sources), len(candidates) - forgotten, len(kept), scale)


def _clips_of(source: Source, settings: Settings, store: Store) -> list[ClipRef]:
    outputs = decode_or_fail(source, store, settings.decode, settings.ingest)
    return [ref for ref in outputs if isinstance(ref, ClipRef)]


def _chosen(refs: list[ClipRef]) -> list[_Weighted]:
    chosen = sorted(refs, key=lambda ref: fraction(ref.clip_id))[:_CLIPS_A_SOURCE]
    return [_Weighted(ref, len(refs) / len(chosen)) for ref in chosen]


def _timed(stage: CachedStage, weighted: list[_Weighted]) -> tuple[list[_Weighted], float]:
    """Runs the stage as a build would. Gives the clips after it, and its seconds for all that they stand for."""
    began = monotonic()
    refs = [ref for ref, _ in weighted]
    weights = {ref.clip_id: weight for ref, weight in weighted}
    done = [_Weighted(ref, weights[ref.clip_id]) for ref in run_stage(stage, refs) if isinstance(ref, ClipRef)]
    if not done:
        raise GiftError(f"No clip of the sample got through {stage.stage.name}. A build's failures.jsonl says why.")
    share = sum(weight * _effort(ref) for ref, weight in done) / sum(map(_effort, refs))
    return done, share * (monotonic() - began - stage.loading_seconds)


def _effort(ref: ClipRef) -> float:
    return ref.seconds + _OVERHEAD_SECONDS


def _totals(weighted: list[_Weighted], settings: Settings, store: Store, propose: Propose | None) -> dict[str, float]:
    totals: defaultdict[str, float] = defaultdict(float)
    prompts = writer_prompts(settings.generate.prompts)
    for ref, weight in weighted:
        totals["clips"] += weight
        totals["work"] += weight * sum(entry.size for entry in ref.results.values())
        totals["dataset"] += weight * sum(ref.results[part].size for part in CLIP_PARTS)
        if settings.generate.writer == "endpoint":
            for brief, _ in briefs_of(ClipView(ref, store), images=settings.generate.images):
                body = body_for(prompt_for(brief, prompts), brief.frames, settings.generate, None)
                totals["prompt"] += weight * prompt_tokens(body, settings.endpoint.image_tokens)
                totals["reply"] += weight * settings.generate.max_tokens
        if propose:
            prompt, reply = propose.expected_tokens(ClipView(ref, store))
            totals["prompt"] += weight * prompt
            totals["reply"] += weight * reply
    return totals
