"""Time and peak memory of the corpus-wide stages, from 10,000 to 100,000 clips of replayed results.

It runs deduplication, twins, label caps, composites, sharding, the manifest and the report. The stages before them see
one clip at a time.
"""

import random
import resource
import shutil
import subprocess
import sys
import time

from msgspec.structs import replace

from benchmarks.shared import print_table, scratch
from gift.pipelines.plan import work_store
from gift.pipelines.settings import Settings
from gift.runtime.hashing import digest
from gift.settings import resolve
from gift.transforms.elements import Perceived, Transcript, Verified
from gift.transforms.engine.store import source_folder
from gift.transforms.ingest.splits import choose_split
from tests.synthetic.datasets import shard_and_publish, verified_clips

_TASKS = ("face", "manner", "descriptive")


def replayed(count, out, settings):
    """Fifty made-up clips under ever new ids, each with one record for each corpus-wide choice."""
    store, seeds = work_store(out), list(verified_clips(50, out, settings, light=True))
    verified = [store.get(seed.results["verify"], Verified) for seed in seeds]
    store.put("bare-perceive", Perceived([]))
    store.put("bare-transcribe", Transcript("none"))
    for number in range(count):
        source, seed, own = digest("scale", number, length=20), seeds[number % 50], verified[number % 50]
        clip = {"clip_id": f"{source}-00000000-00008000", "split": choose_split(source, [], [], settings.ingest)}
        chosen = {r.task: (r, key) for r, key in zip(own.kept, own.twin_keys, strict=True) if r.task in _TASKS}.values()
        records = [replace(record, id=digest(number, record.id, length=20), checks=[], **clip) for record, _ in chosen]
        fingerprint = [random.Random(number * 8 + at).getrandbits(32) for at in range(8)]
        store.put(
            name := f"{source_folder(source)}/verify", Verified(records, [], fingerprint, [key for _, key in chosen])
        )
        results = seed.results | {"verify": name, "perceive": "bare-perceive", "transcribe": "bare-transcribe"}
        yield replace(seed, source_id=source, results=results, **clip)


def run(count):
    out, settings = str(scratch("scale") / "dataset"), resolve(Settings(), None, {"select.max_label_share": 0.2})
    shutil.rmtree(out, ignore_errors=True)
    began = time.process_time()
    shard_and_publish(lambda: replayed(count, out, settings), out, settings)
    print(time.process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6)
    shutil.rmtree(out)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        run(int(sys.argv[1]))
    else:
        command = [sys.executable, "-m", "benchmarks.scale"]
        runs = {
            count: [*map(float, subprocess.check_output([*command, str(count)]).split())] for count in (10_000, 100_000)
        }
        time_0, memory_0 = runs[10_000]
        print_table(
            [
                {
                    "clips": n,
                    "CPU seconds": round(s),
                    "time ratio": s / time_0,
                    "peak GB": m,
                    "memory ratio": m / memory_0,
                }
                for n, (s, m) in runs.items()
            ]
        )
