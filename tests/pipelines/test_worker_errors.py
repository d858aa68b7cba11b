"""What a user is told when a worker fails."""

import errno
import logging
import traceback

import apache_beam as beam
import pytest
from apache_beam.runners.dataflow.dataflow_runner import DataflowRuntimeException

from gift.pipelines.runners import Runner, open_runner, run_pipeline
from gift.runtime.errors import BugError, DamagedEntry, GiftError, InputError, SetupError, UsageError
from gift.runtime.user_cache import NotFetched
from gift.transforms.engine.shuffle import Shuffler

# Each runner's own words around a worker's traceback.
FLINK = (
    "Pipeline job-1 failed in state FAILED: java.lang.RuntimeException: Error received from SDK harness: {}\n\tat a.B"
)
DATAFLOW = "Dataflow pipeline failed. State: FAILED, Error:\n{}\n passed through:\n==>\n    dist_proc/dax/worker.cc:1"


def failing(make_error):
    def fail(_):
        try:
            raise InputError("An earlier error, which was being handled.")
        except InputError as error:
            raise make_error() from error

    return lambda pipeline: pipeline | beam.Create([1]) | beam.Map(fail)


class Reporting(beam.runners.PipelineRunner):
    """A remote runner whose job has failed."""

    def __init__(self, report):
        self.report = report

    def run_pipeline(self, pipeline, options):
        return self

    def wait_until_finish(self):
        raise DataflowRuntimeException(self.report, self)


def error_of(wire, wording):
    """With a wording, the error is reported as text, as Beam's own worker prints it."""
    with open_runner("local", []) as runner, pytest.raises(Exception) as caught:
        if wording:
            pipeline = beam.Pipeline(runner.engine, runner.options)
            wire(pipeline)
            try:
                pipeline.run()
            except Exception:
                runner = Runner(runner.options, Reporting(wording.format(traceback.format_exc())), Shuffler())
        run_pipeline(runner, wire)
    return caught.value


everywhere = pytest.mark.parametrize("wording", [None, FLINK, DATAFLOW], ids=["local", "flink", "dataflow"])


@everywhere
@pytest.mark.parametrize("kind", [GiftError, SetupError, UsageError, InputError, BugError, DamagedEntry, NotFetched])
def test_an_error_keeps_its_class_and_its_message(kind, wording):
    message = (
        "No model at C:\\x [1]. No space left on device, said the converter:\n"
        'Traceback (most recent call last):\n  File "a.py", line 1\ngift.runtime.errors.UsageError: is only quoted.'
    )
    error = error_of(failing(lambda: kind(message)), wording)
    assert (type(error), str(error)) == (kind, message)


@everywhere
@pytest.mark.parametrize(
    ("make_error", "message"),
    [(lambda: OSError(errno.ENOSPC, "Kein Platz"), "A disk filled up"), (MemoryError, "ran out of memory")],
)
def test_a_full_disk_and_lack_of_memory_are_the_set_ups_fault(make_error, message, wording):
    error = error_of(failing(make_error), wording)
    assert type(error) is SetupError and message in str(error)


@everywhere
def test_a_bug_is_not_mistaken_for_the_error_before_it_and_its_traceback_is_logged(wording, caplog):
    with caplog.at_level(logging.INFO, "gift"):
        error = error_of(failing(lambda: ZeroDivisionError("no frames")), wording)
    assert type(error) is BugError
    assert "no frames" in str(error) and "earlier" not in str(error) and "\n" not in str(error)
    assert "in fail" in "".join(caplog.handler.format(record) for record in caplog.records if record.name == "gift")


@pytest.mark.parametrize("wording", [FLINK, DATAFLOW], ids=["flink", "dataflow"])
def test_a_lost_worker_is_one_clear_line(wording):
    engine = Reporting(wording.format("The worker lost contact with the service."))
    with open_runner("local", []) as local, pytest.raises(SetupError, match="killed.*run again.*lost contact") as lost:
        run_pipeline(Runner(local.options, engine, Shuffler()), lambda pipeline: pipeline | beam.Impulse())
    assert "\n" not in str(lost.value)


def test_ctrl_c_in_a_step_stays_ctrl_c():
    with open_runner("local", []) as runner, pytest.raises(KeyboardInterrupt):
        run_pipeline(runner, failing(KeyboardInterrupt))
