"""Runs a pipeline to its end, which is counters or a clear error."""

from collections import defaultdict
from collections.abc import Callable

import apache_beam as beam
from apache_beam.runners.runner import PipelineResult, PipelineState

from gift.pipelines.runners.runner import Runner
from gift.pipelines.runners.worker_errors import RERUN, local_error, remote_error, submission_error
from gift.runtime.errors import SetupError, UsageError
from gift.transforms.engine import counters

Counters = dict[str, dict[str, int]]


def wired(runner: Runner, wire: Callable[[beam.Pipeline], None]) -> beam.Pipeline:
    try:
        pipeline = beam.Pipeline(runner.engine, runner.options)
    except ValueError as error:
        raise UsageError(str(error)) from error
    wire(pipeline)
    return pipeline


def run_pipeline(runner: Runner, wire: Callable[[beam.Pipeline], None]) -> Counters:
    pipeline = wired(runner, wire)
    result = _run_here(pipeline) if runner.is_local else _run_elsewhere(pipeline)
    totals: Counters = defaultdict(lambda: defaultdict(int))
    for counter in result.metrics().query()["counters"]:
        if counter.key.metric.namespace == counters.NAMESPACE:
            stage, _, name = counter.key.metric.name.partition("/")
            totals[stage][name] += counter.result
    return {stage: dict(counts) for stage, counts in totals.items()}


def _run_here(pipeline: beam.Pipeline) -> PipelineResult:
    try:
        return pipeline.run()
    except Exception as error:
        raised = local_error(error)
    raise raised


def _run_elsewhere(pipeline: beam.Pipeline) -> PipelineResult:
    try:
        result = pipeline.run()
    except Exception as error:  # Each runner's client has errors of its own.
        raise submission_error(error) from error
    try:
        state = result.wait_until_finish()
    except KeyboardInterrupt:
        result.cancel()  # Else the job would go on, and be paid for, with nobody to publish it.
        raise
    except Exception as error:
        raise remote_error(str(error)) from error
    if state != PipelineState.DONE:
        raise SetupError(f"The job ended as {state}. {RERUN}")
    return result
