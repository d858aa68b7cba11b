"""A dry run: builds a sample of the sources, and scales its cost up to all of them."""

import heapq
import math
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from time import monotonic

from msgspec import Struct

from gift.building.lease import leased
from gift.building.ownership import check_folders
from gift.pipelines.clip_stages import bind, stages_until
from gift.pipelines.plan import Plan, work_store
from gift.runtime import resources, thread_pool
from gift.runtime.errors import GiftError, InputError
from gift.runtime.hashing import fraction
from gift.transforms.clip import ClipView
from gift.transforms.decode.stage import decode_source
from gift.transforms.elements import Annotation, ClipRef, Source
from gift.transforms.engine import model_cache
from gift.transforms.engine.batching import run_stage
from gift.transforms.engine.cache import CachedStage
from gift.transforms.engine.store import Store
from gift.transforms.generate.endpoint import prompt_tokens
from gift.transforms.generate.prompting import prompt_for, read_prompts
from gift.transforms.generate.stage import briefs_of
from gift.transforms.ingest.identify import identify
from gift.transforms.ingest.importers import read_annotations
from gift.transforms.ingest.listing import Listed, list_files
from gift.transforms.ingest.matching import name_key
from gift.transforms.ingest.splits import choose_split
from gift.transforms.shard.clip_rows import CLIP_PARTS

_SOURCES, _CLIPS_A_SOURCE = 6, 2


class Forecast(Struct, frozen=True):
    """`seconds` is by stage on this machine, less what was cached. Reply tokens are a ceiling."""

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


def forecast(plan: Plan, out: str) -> Forecast:
    settings, store = plan.settings, work_store(out)
    asks_endpoint = settings.generate.writer == "endpoint"
    check_folders(plan.source, out)
    with leased(store):
        resources.limit(settings.resources.cores, settings.resources.memory_gb)
        stages = bind(stages_until(settings, store, "score" if asks_endpoint else "shard"), store)
        files, sample = _sample(plan, out)
        totals: defaultdict[str, float] = defaultdict(float)
        seconds: defaultdict[str, float] = defaultdict(float)
        weighted: list[tuple[ClipRef, float]] = []
        began = monotonic()
        with ThreadPoolExecutor(thread_pool.width()) as pool:
            for refs in filter(None, pool.map(lambda item: _decoded(item[0], item[1], plan, store), sample)):
                chosen = sorted(refs, key=lambda ref: fraction(ref.clip_id))[:_CLIPS_A_SOURCE]
                weighted += [(ref, len(refs) / len(chosen)) for ref in chosen]
                totals["media"] += sum(ref.seconds for ref in refs if ref.is_cut)
        seconds["decode"] = monotonic() - began
        if not weighted:
            raise GiftError(f"Nothing usable was found in a sample of {plan.source}.")
        for stage in stages:
            weighted, seconds[stage.stage.name] = _timed(stage, weighted)
        model_cache.release()
        prompts = read_prompts(settings.generate.prompts)
        for ref, weight in weighted:
            totals["clips"] += weight
            totals["work"] += weight * sum(entry.size for entry in ref.results.values())
            totals["dataset"] += weight * sum(ref.results[part].size for part in CLIP_PARTS)
            for brief, _ in briefs_of(ClipView(ref, store), images=settings.generate.images) if asks_endpoint else ():
                totals["prompt"] += weight * prompt_tokens(prompt_for(brief, prompts), len(brief.frames))
                totals["reply"] += weight * settings.generate.max_tokens
    scale = files / len(sample)
    whole = Counter({name: math.ceil(value * scale) for name, value in totals.items()})
    return Forecast(
        files=files,
        sampled=len(sample),
        clips=whole["clips"],
        media_seconds=whole["media"],
        seconds={name: round(value * scale, 1) for name, value in seconds.items()},
        dataset_bytes=whole["dataset"],
        work_bytes=whole["work"],
        prompt_tokens=whole["prompt"],
        reply_tokens=whole["reply"],
        cost=(whole["prompt"] * settings.endpoint.input_price + whole["reply"] * settings.endpoint.output_price) / 1e6,
    )


def _timed(stage: CachedStage, weighted: list[tuple[ClipRef, float]]) -> tuple[list[tuple[ClipRef, float]], float]:
    """Runs the stage as a build would. Gives the clips after it, and its seconds for all that they stand for."""
    began = monotonic()
    refs = [ref for ref, _ in weighted]
    weights = {ref.clip_id: weight for ref, weight in weighted}
    done = [(ref, weights[ref.clip_id]) for ref in run_stage(stage, refs) if isinstance(ref, ClipRef)]
    share = sum(weight * (ref.seconds + 1) for ref, weight in done) / sum(ref.seconds + 1 for ref in refs)
    return done, share * (monotonic() - began - stage.loading_seconds)


def _sample(plan: Plan, out: str) -> tuple[int, list[tuple[Listed, list[Annotation]]]]:
    seen: Counter[str] = Counter()

    def draw(item: Listed) -> float:
        seen["files"] += 1
        return fraction(item.uri.encode(errors="replace"))

    listing = list_files(plan.source, plan.not_sources(out))
    chosen = heapq.nsmallest(_SOURCES, (i for i in listing if isinstance(i, Listed) and not i.is_companion), key=draw)
    named: dict[str, list[Annotation]] = {name_key(item.uri): [] for item in chosen}
    for annotation in (row for file in plan.annotation_files for row in read_annotations(file)):
        if isinstance(annotation, Annotation):
            for key in {name_key(name) for name in (annotation.media, *annotation.other_names)} & set(named):
                named[key].append(annotation)
    return seen["files"], [(item, named[name_key(item.uri)]) for item in chosen]


def _decoded(listed: Listed, annotations: list[Annotation], plan: Plan, store: Store) -> list[ClipRef]:
    """A file that cannot be used costs nothing, in the sample as in the whole."""
    limits = plan.settings.ingest
    try:
        identity = identify(listed.uri, store, limits)
        split = choose_split(identity.source_id, [listed.split], [listed.person], limits)
        source = Source(
            source_id=identity.source_id, uri=listed.uri, probe=identity.probe, split=split, annotations=annotations
        )
        return decode_source(source, store, plan.settings.decode, limits)[0]
    except InputError:
        return []
