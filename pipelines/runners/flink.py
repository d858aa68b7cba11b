"""Runs on Flink: on the cluster that --flink_master names, or else on one started here for the run."""

import contextlib
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from apache_beam.options.pipeline_options import FlinkRunnerOptions, PipelineOptions, PortableOptions

from gift.pipelines.runners.flink_job_server import LOCAL_MASTER, job_server
from gift.pipelines.runners.options import for_remote_workers, without_keys
from gift.pipelines.runners.worker_pool import worker_pool
from gift.runtime.errors import UsageError

_DEFAULTS = [
    "--flink_version=1.20",
    "--parallelism=2",
    # Blocking shuffles make each stage end before the next begins, so that a worker loads each model once.
    "--execution_mode_for_batch=BATCH_FORCED",
    "--environment_cache_millis=60000",
]


@contextlib.contextmanager
def flink_options(arguments: Sequence[str]) -> Iterator[list[str]]:
    """Beam options for the portable runner, valid while this context lasts."""
    words = [*_DEFAULTS, *arguments, "--sdk_location=container"]  # Of two values for an option, the later holds.
    options = PipelineOptions(words)
    flink, portable = options.view_as(FlinkRunnerOptions), options.view_as(PortableOptions)
    has_cluster = flink.flink_master not in ("[auto]", LOCAL_MASTER)
    if (has_cluster or portable.job_endpoint) and not portable.environment_type:
        raise UsageError("A Flink cluster needs --environment_type and --environment_config to find gift's workers.")
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="gift-flink-")))
        if portable.environment_type:
            words = for_remote_workers(words)
        else:
            workers = int(flink.parallelism)
            pool = stack.enter_context(worker_pool(folder, workers, arguments))
            words = without_keys(words)  # The pool hands them to its workers itself.
            words += ["--environment_type=EXTERNAL", f"--environment_config={pool}"]
            words += [f"--sdk_worker_parallelism={workers}"]
        if not portable.job_endpoint:
            master = flink.flink_master if has_cluster else LOCAL_MASTER
            server = job_server(flink.flink_version, flink.flink_job_server_jar, master, folder)
            words.append(f"--job_endpoint={stack.enter_context(server)}")
        yield words
