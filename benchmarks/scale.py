"""Time and peak memory of the corpus-wide stages, from 10,000 to 100,000 clips of replayed results.

It runs deduplication, twins, label caps, composites, sharding, the manifest and the report. The stages before them see
one clip at a time. `python -m benchmarks.scale 1000 10000` compares other sizes.
"""

import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from msgspec.structs import replace
from scipy.ndimage import gaussian_filter1d

from benchmarks.shared import print_table, scratch
from gift.pipelines.plan import work_store
from gift.pipelines.settings import Settings
from gift.runtime.hashing import digest
from gift.schemas.ids import clip_id_of
from gift.schemas.tasks import Task
from gift.settings import resolve
from gift.transforms.elements import ClipRef, Perceived, Transcript, Verified
from gift.transforms.engine.store import source_folder
from gift.transforms.ingest.splits import choose_split
from gift.transforms.select.features import LOOK_BITS, MOMENTS_A_SECOND, MOTION_BITS, SOUND_BITS
from gift.transforms.select.fingerprint import Hashes, hashes_of
from tests.synthetic.datasets import shard_and_publish, verified_clips

_TASKS = (Task.FACE, Task.MANNER, Task.DESCRIPTIVE)  # One for each corpus-wide choice.
_SEEDS = 50
_ONE_COPY_IN = 20
_SPREAD = 3  # Noise this smooth has about as many landmarks as real footage.


def replayed(count: int, out: str, settings: Settings) -> Iterator[ClipRef]:
    """A few made-up clips under ever new ids."""
    store = work_store(out)
    seeds = list(verified_clips(_SEEDS, out, settings, light=True))
    verified = [store.get(seed.results["verify"].name, Verified) for seed in seeds]
    bare = {
        "perceive": store.put("bare-perceive", Perceived([])),
        "transcribe": store.put("bare-transcribe", Transcript("none")),
    }
    for number in range(count):
        source_id, seed = digest("scale", number, length=20), seeds[number % _SEEDS]
        split = choose_split(source_id, [], [], settings.ingest)
        ref = replace(seed, source_id=source_id, clip_id=clip_id_of(source_id, seed), split=split)
        own = {"verify": _records(verified[number % _SEEDS], ref), "fingerprint": _fingerprint(number, ref)}
        entries = {stage: store.put(f"{source_folder(source_id)}/{stage}", result) for stage, result in own.items()}
        yield replace(ref, results=ref.results | bare | entries)


def _records(verified: Verified, ref: ClipRef) -> Verified:
    by_task = {record.task: (record, key) for record, key in zip(verified.kept, verified.twin_keys, strict=True)}
    chosen = [by_task[task] for task in _TASKS if task in by_task]
    records = [
        replace(record, id=digest(ref.clip_id, record.id, length=20), clip_id=ref.clip_id, split=ref.split, checks=[])
        for record, _ in chosen
    ]
    return replace(verified, kept=records, rejected=[], twin_keys=[key for _, key in chosen])


def _fingerprint(number: int, ref: ClipRef) -> Hashes:
    is_copy = number % _ONE_COPY_IN == 1
    draw = np.random.default_rng(number - 1 if is_copy else number)
    moments = round(ref.seconds * MOMENTS_A_SECOND)
    noise = (draw.random((moments, bits)) - 0.5 for bits in (SOUND_BITS, MOTION_BITS, LOOK_BITS))
    return hashes_of(*(gaussian_filter1d(rows, _SPREAD, axis=0) for rows in noise))


def measure(count: int) -> tuple[float, float]:
    """Processor seconds, and peak gigabytes."""
    settings = resolve(Settings(), None, {"select.max_label_share": 0.2})
    with tempfile.TemporaryDirectory(dir=scratch("scale")) as out:
        began = time.process_time()
        shard_and_publish(lambda: replayed(count, out, settings), out, settings)
        return time.process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def main(counts: list[int]) -> None:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as fresh_processes:
        runs = list(fresh_processes.map(measure, counts))
    first_seconds, first_peak = runs[0]
    print_table(
        [
            {
                "clips": count,
                "CPU seconds": round(seconds),
                "time ratio": seconds / first_seconds,
                "peak GB": peak,
                "memory ratio": peak / first_peak,
            }
            for count, (seconds, peak) in zip(counts, runs, strict=True)
        ]
    )


if __name__ == "__main__":
    main([int(count) for count in sys.argv[1:]] or [10_000, 100_000])
