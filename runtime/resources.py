"""The cores and the memory that this process may use."""

import functools
import os
from pathlib import Path

from gift.runtime import allocator

_GIGABYTE = 2**30
_DEFAULT_SHARE = 0.8  # Of the memory that was free at the start; the rest is the page cache's and other programs'.
_CGROUP = Path("/sys/fs/cgroup")
_QUIET_THREADS = {"OMP_WAIT_POLICY": "PASSIVE", "OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"}
_chosen_cores: int | None = None
_chosen_memory: float | None = None


def limit(cores: int | None, memory_gb: float | None) -> None:
    """Sets the limits of this machine's workers together. None leaves one to the machine."""
    global _chosen_cores, _chosen_memory
    _chosen_cores, _chosen_memory = cores, memory_gb
    _keep_threads_from_spinning()
    allocator.reuse_large_blocks(_machine_cores())


def cores() -> int:
    if _chosen_cores is None and (own := os.environ.get("OMP_NUM_THREADS")):
        return int(own.partition(",")[0])
    return max(1, (_chosen_cores or _machine_cores()) // _workers())


def memory_budget_gb() -> float:
    return (_chosen_memory or _DEFAULT_SHARE * _free_memory_gb()) / _workers()


def machine_memory_gb() -> float:
    """All of it, or a container's limit."""
    import psutil

    return min(psutil.virtual_memory().total / _GIGABYTE, _cgroup_limit("memory.max") / _GIGABYTE)


@functools.cache
def _keep_threads_from_spinning() -> None:
    """Idle threads of these libraries would take the cores from other stages, and from other programs."""
    from threadpoolctl import threadpool_limits

    for name, value in _QUIET_THREADS.items():  # For those that are yet to load.
        os.environ.setdefault(name, value)
    threadpool_limits(int(os.environ["OPENBLAS_NUM_THREADS"]), "blas")


def _workers() -> int:
    return int(os.environ.get("GIFT_WORKERS") or 1)


@functools.cache
def _free_memory_gb() -> float:
    import psutil

    return min(psutil.virtual_memory().available / _GIGABYTE, machine_memory_gb())


@functools.cache
def _machine_cores() -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, round(min(allowed, _cgroup_limit("cpu.max"))))


def _cgroup_limit(name: str) -> float:
    """The file holds `max`, an amount, or an amount and the period that it is for."""
    path = _CGROUP / name
    amount, *period = path.read_text().split() if path.exists() else ["max"]
    if amount == "max":
        return float("inf")
    return int(amount) / int(period[0]) if period else int(amount)
