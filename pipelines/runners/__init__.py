"""Starts a pipeline on the chosen runner, and turns its end into counters or a clear error."""

import contextlib
import re
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions, StandardOptions

from gift.pipelines.runners.dataflow import dataflow_options
from gift.runtime import errors, storage
from gift.transforms.engine import counters, model_cache
from gift.transforms.engine.shuffle import Shuffler

Counters = dict[str, dict[str, int]]


class Runner(NamedTuple):
    options: PipelineOptions
    engine: Any
    shuffler: Shuffler
    gpu: str | None = None

    @property
    def is_local(self) -> bool:
        return self.shuffler.folder is not None


class _OwnOptions(PipelineOptions):
    @classmethod
    def _add_argparse_args(cls, parser: Any) -> None:
        parser.add_argument("--accelerator", help="The resource hint that stages with models ask for.")


def _runner_name(name: str | None, arguments: Sequence[str]) -> str:
    chosen = name or PipelineOptions(list(arguments)).view_as(StandardOptions).runner or "local"
    plain = chosen.lower().removesuffix("runner")
    return "local" if plain == "direct" else plain if plain in ("local", "flink", "dataflow") else chosen


def check_launch(name: str | None, arguments: Sequence[str], uris: Sequence[str]) -> None:
    """What can be told without reaching a bucket or starting a runner."""
    if _runner_name(name, arguments) == "dataflow":
        if local := [uri for uri in uris if storage.is_local(uri)]:
            raise errors.UsageError(f"Dataflow's workers cannot reach {local[0]}. Put it in a bucket.")
        dataflow_options(arguments)


@contextlib.contextmanager
def open_runner(name: str | None, arguments: Sequence[str]) -> Iterator[Runner]:
    def options(words: Sequence[str]) -> PipelineOptions:
        return PipelineOptions(list(words), no_pipeline_type_check=True, save_main_session=False)

    storage.configure(arguments)
    chosen, gpu = _runner_name(name, arguments), options(arguments).view_as(_OwnOptions).accelerator
    if chosen == "local":
        # DirectRunner would try to download Prism. This is the runner that it falls back on.
        from apache_beam.runners.portability.fn_api_runner import FnApiRunner

        with tempfile.TemporaryDirectory(prefix="gift-") as folder:
            try:
                yield Runner(options(arguments), FnApiRunner(), Shuffler(folder))
            finally:
                model_cache.release()
    elif chosen == "flink":
        from gift.pipelines.runners.flink import flink_options

        with flink_options(arguments) as words:
            yield Runner(options(words), _engine("PortableRunner"), Shuffler())
    elif chosen == "dataflow":
        yield Runner(options(dataflow_options(arguments)), _engine("DataflowRunner"), Shuffler(), gpu)
    else:
        yield Runner(options(arguments), _engine(chosen), Shuffler(), gpu)


def _engine(name: str) -> Any:
    try:
        return beam.runners.create_runner(name)
    except (ValueError, ImportError) as error:
        raise errors.UsageError(
            f"Cannot use the runner {name!r}; gift knows local, flink and dataflow. {error}"
        ) from error


def wired(runner: Runner, wire: Callable[[beam.Pipeline], None]) -> beam.Pipeline:
    try:
        pipeline = beam.Pipeline(runner.engine, runner.options)
    except ValueError as error:
        raise errors.UsageError(str(error)) from error
    wire(pipeline)
    return pipeline


def run_pipeline(runner: Runner, wire: Callable[[beam.Pipeline], None]) -> Counters:
    pipeline, result = wired(runner, wire), None
    try:
        result = pipeline.run()
        state = result.wait_until_finish()
    except KeyboardInterrupt:
        if result and not runner.is_local:  # Else the job would go on, and be paid for, with nobody to publish it.
            result.cancel()
        raise
    except Exception as error:
        raise _as_it_was_raised(error) from None
    if state != "DONE":
        raise errors.SetupError(f"The job ended as {state}. Finished work is cached; run again to go on.")
    totals: Counters = defaultdict(lambda: defaultdict(int))
    for counter in result.metrics().query()["counters"]:
        if counter.key.metric.namespace == counters.NAMESPACE:
            stage, _, name = counter.key.metric.name.partition("/")
            totals[stage][name] += counter.result
    return {stage: dict(counts) for stage, counts in totals.items()}


def _as_it_was_raised(error: Exception) -> Exception:
    """Runners hand a worker's error back as text, with their own stack around it."""
    text = f"{type(error).__module__}.{type(error).__name__}: {error}"
    if found := re.findall(r"gift\.runtime\.errors\.(\w+): (.*?)(?: \[while running .*)?$", text, re.MULTILINE):
        return getattr(errors, found[-1][0])(found[-1][1])
    if re.search("No space left on device|database or disk is full", text):
        return errors.SetupError(
            "A disk filled up. Free some space, or set TMPDIR, and run again; finished work is kept."
        )
    if "failed in state" in text:
        return errors.SetupError(f"{str(error)[:600]}\nFinished work is cached; run again to go on.")
    return error
