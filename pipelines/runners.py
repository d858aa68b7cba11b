"""Starts a pipeline on the chosen runner, and turns its end into counters or a clear error."""

import contextlib
import re
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import apache_beam as beam
from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import PipelineOptions, StandardOptions

from gift.schemas import errors
from gift.transforms import accounting
from gift.transforms.models import resident
from gift.transforms.shuffle import Shuffler

Counters = dict[str, dict[str, int]]
_LOCAL = (None, "local", "direct", "directrunner")


class Runner(NamedTuple):
    options: PipelineOptions
    engine: Any
    shuffler: Shuffler
    gpu: str | None = None

    @property
    def is_local(self) -> bool:
        return self.shuffler.folder is not None


@contextlib.contextmanager
def open_runner(name: str | None, arguments: Sequence[str]) -> Iterator[Runner]:
    options = PipelineOptions(list(arguments), no_pipeline_type_check=True, save_main_session=False)
    FileSystems.set_options(options)
    chosen = name or options.view_as(StandardOptions).runner
    if (chosen and chosen.lower()) not in _LOCAL:
        yield Runner(options, chosen, Shuffler())
        return
    # DirectRunner would try to download Prism. This is the runner that it falls back on.
    from apache_beam.runners.portability.fn_api_runner import FnApiRunner

    with tempfile.TemporaryDirectory(prefix="gift-") as folder:
        try:
            yield Runner(options, FnApiRunner(), Shuffler(folder))
        finally:
            resident.release()


def run_pipeline(runner: Runner, wire: Callable[[beam.Pipeline], None]) -> Counters:
    pipeline = beam.Pipeline(runner.engine, runner.options)
    wire(pipeline)
    try:
        result = pipeline.run()
        state = result.wait_until_finish()
    except Exception as error:
        raise _as_it_was_raised(error) from None
    if state != "DONE":
        raise errors.SetupError(f"The job ended as {state}. Finished work is cached; run again to go on.")
    counters: Counters = defaultdict(lambda: defaultdict(int))
    for counter in result.metrics().query()["counters"]:
        if counter.key.metric.namespace == accounting.NAMESPACE:
            stage, _, name = counter.key.metric.name.partition("/")
            counters[stage][name] += counter.result
    return {stage: dict(counts) for stage, counts in counters.items()}


def _as_it_was_raised(error: Exception) -> Exception:
    """Runners hand a worker's error back as text, with their own stack around it."""
    text = f"{type(error).__module__}.{type(error).__name__}: {error}"
    if found := re.findall(r"gift\.schemas\.errors\.(\w+): (.*?)(?: \[while running .*)?$", text, re.MULTILINE):
        return getattr(errors, found[-1][0])(found[-1][1])
    if re.search("No space left on device|database or disk is full", text):
        return errors.SetupError(
            "A disk filled up. Free some space, or set TMPDIR, and run again; finished work is kept."
        )
    return error
