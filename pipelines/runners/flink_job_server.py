"""Beam's job server for Flink, fetched with Maven at the version of the Python SDK, and run on loopback."""

import contextlib
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from apache_beam import __version__ as BEAM

from gift.runtime.errors import SetupError
from gift.runtime.user_cache import cached_folder

LOCAL_MASTER = "[local]"
_MAIN = "org.apache.beam.runners.flink.FlinkJobServerDriver"
_POM = """<project><modelVersion>4.0.0</modelVersion><groupId>gift</groupId><artifactId>job-server</artifactId>
<version>1</version><dependencies><dependency><groupId>org.apache.beam</groupId>
<artifactId>{artifact}</artifactId><version>{beam}</version></dependency></dependencies></project>"""
_FLINK_CONFIGURATION = """\
rest.bind-address: 127.0.0.1
jobmanager.bind-host: 127.0.0.1
taskmanager.bind-host: 127.0.0.1
taskmanager.memory.network.max: 512m
taskmanager.memory.network.min: 512m
"""
_OPENED = [f"--add-opens=java.base/{name}=ALL-UNNAMED" for name in ("java.lang", "java.util", "java.nio", "sun.nio.ch")]
# The job server ends when its input does, which is when the launcher does, however that comes about.
_TIED = 'exec 3<&0; "$@" & child=$!; (cat <&3 >/dev/null; kill -9 $child) & wait $child'
_START_SECONDS = 180
_LONGEST_CAUSE = 600


@contextlib.contextmanager
def job_server(flink_version: str, jar: str | None, master: str, folder: Path) -> Iterator[str]:
    """Gives the server's address. `jar` is the user's own all-in-one jar, if any."""
    if not shutil.which("java"):
        raise SetupError("The Flink runner needs Java 11 or 17 on PATH.")
    program = ["-jar", jar] if jar else ["-cp", f"{_fetched_jars(flink_version, master)}/*", _MAIN]
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (folder / "flink-conf.yaml").write_text(_FLINK_CONFIGURATION)
    command = ["java", *_OPENED, "-XX:TieredStopAtLevel=1", f"-Djava.io.tmpdir={folder}", *program]
    command += ["--flink-master", master, "--flink-conf-dir", str(folder), "--artifacts-dir", str(folder / "artifacts")]
    command += ["--job-host", "127.0.0.1", "--job-port", str(port), "--artifact-port", "0", "--expansion-port", "0"]
    log_path = folder / "job-server.log"
    with (
        log_path.open("wb") as log,
        subprocess.Popen(["sh", "-c", _TIED, "sh", *command], stdin=subprocess.PIPE, stdout=log, stderr=log) as server,
    ):
        deadline = time.monotonic() + _START_SECONDS
        while not _is_listening(port):
            if server.poll() is not None or time.monotonic() > deadline:
                raise SetupError(f"Flink's job server did not start: {log_path.read_text()[-_LONGEST_CAUSE:]}")
            time.sleep(0.2)
        yield f"127.0.0.1:{port}"


def _fetched_jars(flink_version: str, master: str) -> Path:
    """A cluster is sent Beam's all-in-one jar. Flink in this process needs only the runner and its dependencies."""
    artifact = f"beam-runners-flink-{flink_version}" + ("" if master == LOCAL_MASTER else "-job-server")

    def fill(folder: Path) -> None:
        if not shutil.which("mvn"):
            raise SetupError("The Flink runner needs Maven (`mvn`) to fetch its job server, or --flink_job_server_jar.")
        print(f"Fetching {artifact} {BEAM}", file=sys.stderr)
        (folder / "pom.xml").write_text(_POM.format(artifact=artifact, beam=BEAM))
        command = ["mvn", "-q", "-B", "dependency:copy-dependencies", "-DoutputDirectory=lib"]
        if master != LOCAL_MASTER:
            command.append("-DexcludeTransitive")
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if done.returncode:
            cause = (done.stdout + done.stderr).strip()[:_LONGEST_CAUSE]
            raise SetupError(f"Maven could not fetch {artifact}; --flink_job_server_jar names a jar of yours. {cause}")

    return cached_folder(f"flink/{artifact}-{BEAM}", fill) / "lib"


def _is_listening(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0
