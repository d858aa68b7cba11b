"""Helper processes for a local build on a large machine. One interpreter cannot fill many cores, nor several GPUs."""

import contextlib
import os
import queue
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor
from typing import Any, TypeVar

from gift.runtime import resources
from gift.runtime.errors import SetupError
from gift.runtime.storage import flags
from gift.transforms.engine import counters

R = TypeVar("R")
_FEWEST_CORES = 6  # On fewer, threads do as well and start sooner.
_GB_A_HELPER, _GB_OF_THE_LAUNCHER = 0.8, 4.0
_HELPERS_A_GPU = 2  # One prepares its batch while the other's runs.


class _Helpers:
    """Each starts when it is first needed. The latest to finish goes first, since it has its models loaded."""

    def __init__(self, environments: Sequence[dict[str, str]], cores_each: int) -> None:
        self._idle: queue.LifoQueue[int] = queue.LifoQueue()
        self._environments = environments
        self._limits = cores_each, resources.memory_budget_gb() / len(environments)
        self._started: dict[int, Executor] = {}
        for number in reversed(range(len(environments))):
            self._idle.put(number)

    def call(self, work: Callable[..., R], *given: Any) -> R:
        number = self._idle.get()
        try:
            result, counts = self._executor(number).submit(counters.with_counts, _called, (work, given)).result()
        except BrokenExecutor as error:
            raise SetupError(
                "A helper process was killed, most likely for lack of memory. "
                "Lower resources.cores, and run again; finished work is kept."
            ) from error
        finally:
            self._idle.put(number)
        counters.add_counts(counts)
        return result

    def close(self) -> None:
        for executor in self._started.values():
            executor.shutdown(kill_workers=True)  # type: ignore[call-arg]

    def _executor(self, number: int) -> Executor:
        if number not in self._started:
            from loky import ProcessPoolExecutor  # Unlike Python's own, it does not run the user's script again.

            given = flags.current_flags(), *self._limits, os.getpid()
            self._started[number] = ProcessPoolExecutor(
                1, initializer=_begin, initargs=given, env=self._environments[number]
            )
        return self._started[number]


_helpers: dict[str, _Helpers] = {}


@contextlib.contextmanager
def helpers(gpus: Sequence[str]) -> Iterator[None]:
    """Within it, work goes to helper processes where the machine is large enough to gain by that."""
    cores = resources.cores()
    count = min(cores, int((resources.memory_budget_gb() - _GB_OF_THE_LAUNCHER) / _GB_A_HELPER))
    if count >= _FEWEST_CORES:
        _helpers["core"] = _Helpers([{"GIFT_DEVICE": "cpu"}] * count, cores_each=1)
    if len(gpus) > 1:
        on_each = [{"CUDA_VISIBLE_DEVICES": gpu} for gpu in gpus] * _HELPERS_A_GPU
        _helpers["gpu"] = _Helpers(on_each, cores_each=max(1, cores // len(on_each)))
    try:
        yield
    finally:
        while _helpers:
            _helpers.popitem()[1].close()


def on_a_core(work: Callable[..., R], *given: Any) -> R:
    return _helpers["core"].call(work, *given) if "core" in _helpers else work(*given)


def on_a_gpu(work: Callable[..., R], *given: Any) -> R:
    return _helpers["gpu"].call(work, *given) if "gpu" in _helpers else work(*given)


def _called(job: tuple[Callable[..., R], tuple[Any, ...]]) -> R:
    work, given = job
    return work(*given)


def _begin(storage_flags: flags.S3Flags, cores: int, memory_gb: float, launcher: int) -> None:
    import psutil

    def end_with_the_launcher() -> None:
        psutil.Process(launcher).wait()
        os._exit(1)

    flags.use_flags(storage_flags)
    resources.limit(cores, memory_gb)
    threading.Thread(target=end_with_the_launcher, daemon=True).start()
