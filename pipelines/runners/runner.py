"""Chooses the runner, and gets it ready."""

import contextlib
import tempfile
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions, StandardOptions
from apache_beam.runners import PipelineRunner

from gift.pipelines.runners.dataflow import dataflow_options
from gift.pipelines.runners.options import GiftOptions, LocalOptions, for_remote_workers
from gift.pipelines.runners.worker_secrets import load_secrets_here, secret_sources
from gift.runtime import storage
from gift.runtime.devices import device, require_device, visible_gpus
from gift.runtime.errors import UsageError
from gift.transforms.engine import model_cache, processes
from gift.transforms.engine.shuffle import Shuffler


class Runner(NamedTuple):
    options: PipelineOptions
    engine: PipelineRunner
    shuffler: Shuffler
    gpu: str | None = None

    @property
    def is_local(self) -> bool:
        return self.shuffler.is_local


def check_launch(name: str | None, arguments: Sequence[str], uris: Sequence[str]) -> None:
    """What can be told without reaching a bucket or starting a runner."""
    secret_sources(_options(arguments).view_as(GiftOptions).worker_secret)
    if _runner_name(name, arguments) == "dataflow":
        if local := [uri for uri in uris if storage.is_local(uri)]:
            raise UsageError(f"Dataflow's workers cannot reach {local[0]}. Put it in a bucket.")
        dataflow_options(arguments)


@contextlib.contextmanager
def open_runner(name: str | None, arguments: Sequence[str]) -> Iterator[Runner]:
    storage.configure(arguments)
    chosen = _runner_name(name, arguments)
    own = _options(arguments).view_as(GiftOptions)
    if chosen == "local":
        # DirectRunner would try to download Prism. This is the runner that it falls back on.
        from apache_beam.runners.portability.fn_api_runner import FnApiRunner

        load_secrets_here(arguments)
        require_device()
        gpus = visible_gpus() if device() != "cpu" else []
        with tempfile.TemporaryDirectory(prefix="gift-") as folder, processes.helpers(gpus):
            try:
                yield Runner(LocalOptions(list(arguments), save_main_session=False), FnApiRunner(), Shuffler(folder))
            finally:
                model_cache.release()
    elif chosen == "flink":
        from gift.pipelines.runners.flink import flink_options

        with flink_options(arguments) as words:
            yield Runner(_options(words), _engine("PortableRunner"), Shuffler())
    elif chosen == "dataflow":
        words = for_remote_workers(dataflow_options(arguments))
        yield Runner(_options(words), _engine("DataflowRunner"), Shuffler(), own.accelerator)
    else:
        yield Runner(_options(for_remote_workers(arguments)), _engine(chosen), Shuffler(), own.accelerator)


def _options(words: Sequence[str]) -> PipelineOptions:
    return PipelineOptions(list(words), save_main_session=False)


def _runner_name(name: str | None, arguments: Sequence[str]) -> str:
    chosen = name or _options(arguments).view_as(StandardOptions).runner or "local"
    plain = chosen.lower().removesuffix("runner")
    if plain == "direct":
        return "local"
    return plain if plain in ("local", "flink", "dataflow") else chosen


def _engine(name: str) -> PipelineRunner:
    try:
        return beam.runners.create_runner(name)
    except (ValueError, ImportError) as error:
        raise UsageError(f"Cannot use the runner {name!r}; gift knows local, flink and dataflow. {error}") from error
