"""What each stage declares of memory, against what it takes on one minute of video in a process of its own."""

import json
import resource
import shutil
import subprocess
import sys

import psutil

from benchmarks import footage
from benchmarks.shared import print_table, scratch
from gift.pipelines.clip_stages import stages_until
from gift.pipelines.settings import Settings
from gift.runtime import resources
from gift.transforms.engine import model_cache
from gift.transforms.engine.store import Store

_WORK = "stage-memory"


def stages():
    return stages_until(Settings(), Store(str(scratch(_WORK))), "verify")


def measure(number: int) -> dict:
    """The stages before it are cached by then."""
    import apache_beam  # noqa: F401  A worker has it loaded.

    resources.limit(1, None)
    *earlier, stage = stages()[: number + 1]
    footage.whole_clip(footage.video("address-one-minute.mp4"), *earlier, stage, work=_WORK)
    return {
        "stage": stage.name,
        "declared GB, alone": model_cache.least_gb(stage.memory),
        "held after GB": psutil.Process().memory_info().rss / 2**30,
        "peak GB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20,
    }


if __name__ == "__main__":
    if sys.argv[1:]:
        print(json.dumps(measure(int(sys.argv[1]))))
    else:
        shutil.rmtree(scratch(_WORK))
        command = [sys.executable, "-m", "benchmarks.stage_memory"]
        print_table([json.loads(subprocess.check_output([*command, str(at)])) for at in range(len(stages()))])
