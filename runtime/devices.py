"""Where models run, and on how many threads."""

import functools
import os
import shutil


@functools.cache
def device() -> str:
    if chosen := os.environ.get("GIFT_DEVICE"):
        return chosen
    if not (shutil.which("nvidia-smi") or os.path.exists("/dev/nvidiactl")):  # Spares importing torch.
        return "cpu"
    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"


def threads() -> int:
    """The cores that this process may use; OMP_NUM_THREADS shares a machine between workers."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return int(os.environ.get("OMP_NUM_THREADS") or cores)
