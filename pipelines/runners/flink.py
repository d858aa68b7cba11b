"""Runs on Flink: on the cluster that --flink_master names, or else on one started here for the run."""

import contextlib
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from apache_beam.options.pipeline_options import FlinkRunnerOptions, PipelineOptions, PortableOptions

from gift.pipelines.runners.flink_jar import job_server_jar
from gift.pipelines.runners.worker_pool import worker_pool
from gift.runtime.errors import SetupError, UsageError

# Blocking shuffles make each stage end before the next begins, so that a worker loads each model once.
_DEFAULTS = ["--flink_version=1.20", "--execution_mode_for_batch=BATCH_FORCED", "--parallelism=2"]
_DEFAULTS += ["--environment_cache_millis=60000"]
_LOOPBACK = "".join(
    f"{key}: 127.0.0.1\n" for key in ("rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host")
)
_OPENED = [f"--add-opens=java.base/{name}=ALL-UNNAMED" for name in ("java.lang", "java.util", "java.nio", "sun.nio.ch")]
# The job server ends when its input does, which is when the launcher does, however that comes about.
_TIED = 'exec 3<&0; "$@" & child=$!; (cat <&3 >/dev/null; kill -9 $child) & wait $child'


def is_remote(arguments: Sequence[str]) -> bool:
    options = PipelineOptions(list(arguments))
    return options.view_as(FlinkRunnerOptions).flink_master not in ("[auto]", "[local]") or bool(
        options.view_as(PortableOptions).job_endpoint
    )


@contextlib.contextmanager
def flink_options(arguments: Sequence[str]) -> Iterator[list[str]]:
    """Beam options for the portable runner, valid while this context lasts."""
    given = {word.partition("=")[0] for word in arguments}
    merged = [
        *(word for word in _DEFAULTS if word.partition("=")[0] not in given),
        *arguments,
        "--sdk_location=container",
    ]
    options = PipelineOptions(merged)
    flink, portable = options.view_as(FlinkRunnerOptions), options.view_as(PortableOptions)
    if is_remote(arguments) and not portable.environment_type:
        raise UsageError("A Flink cluster needs --environment_type and --environment_config to find gift's workers.")
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="gift-flink-")))
        if not portable.environment_type:
            workers = int(flink.parallelism)
            pool = stack.enter_context(worker_pool(folder, workers, arguments))
            merged += [
                "--environment_type=EXTERNAL",
                f"--environment_config={pool}",
                f"--sdk_worker_parallelism={workers}",
            ]
        if not portable.job_endpoint:
            jar = flink.flink_job_server_jar or job_server_jar(flink.flink_version)
            master = flink.flink_master if is_remote(arguments) else "[local]"
            merged.append(f"--job_endpoint={stack.enter_context(_job_server(jar, master, folder))}")
        yield merged


@contextlib.contextmanager
def _job_server(jar: Path, master: str, folder: Path) -> Iterator[str]:
    if not shutil.which("java"):
        raise SetupError("The Flink runner needs Java 11 or 17 on PATH.")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (folder / "flink-conf.yaml").write_text(
        _LOOPBACK + "taskmanager.memory.network.max: 512m\ntaskmanager.memory.network.min: 512m\n"
    )
    command = [
        "java",
        *_OPENED,
        "-XX:TieredStopAtLevel=1",
        f"-Djava.io.tmpdir={folder}",
        "-jar",
        str(jar),
        "--flink-master",
        master,
    ]
    command += [
        "--flink-conf-dir",
        str(folder),
        "--artifacts-dir",
        str(folder / "artifacts"),
        "--job-host",
        "127.0.0.1",
    ]
    command += ["--job-port", str(port), "--artifact-port", "0", "--expansion-port", "0"]
    with (
        (folder / "job-server.log").open("wb") as log,
        subprocess.Popen(["sh", "-c", _TIED, "sh", *command], stdin=subprocess.PIPE, stdout=log, stderr=log) as server,
    ):
        deadline = time.monotonic() + 180
        while not _is_listening(port):
            if server.poll() is not None or time.monotonic() > deadline:
                raise SetupError(f"Flink's job server did not start: {(folder / 'job-server.log').read_text()[-600:]}")
            time.sleep(0.2)
        yield f"127.0.0.1:{port}"


def _is_listening(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0
