"""Real servers on loopback, started and stopped by the tests."""

import contextlib
import signal
import socket
import subprocess
import sys
import time

import httpx
import pytest

from gift.runtime.conda import conda_programs

CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
KEY = "test-key-3141"


def free_ports(count):
    with contextlib.ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [listener.getsockname()[1] for listener in sockets]


@contextlib.contextmanager
def running(command, log, ready_url, **options):
    with (
        open(log, "ab") as output,
        subprocess.Popen(list(map(str, command)), stdout=output, stderr=output, **options) as process,
    ):
        try:
            wait_until(lambda: process.poll() is not None or _answers(ready_url))
            assert process.poll() is None, log.read_text()[-2000:]
            yield process
        finally:
            process.kill()


def wait_until(condition, seconds=180, pause=0.05):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(pause)


def _answers(url):
    try:
        return httpx.get(url, timeout=2).status_code < 500
    except httpx.TransportError:
        return False


class BucketServer:
    """An object store with one bucket, at `root`. With `environment`, no client looks for credentials elsewhere."""

    @contextlib.contextmanager
    def cut_off(self):
        """The server is frozen: every request hangs until it is back."""
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)


class S3(BucketServer):
    """SeaweedFS."""

    root = "s3://gift"
    endpoint_variable = "AWS_ENDPOINT_URL"

    def __init__(self, folder):
        self._folder, self._ports = folder, free_ports(8)
        self.url = f"http://127.0.0.1:{self._ports[0]}"
        self.environment = {"AWS_ENDPOINT_URL": self.url, "AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test"}
        self.environment |= {"AWS_DEFAULT_REGION": "us-east-1", "AWS_EC2_METADATA_DISABLED": "true"}

    @contextlib.contextmanager
    def running(self):
        import botocore.session

        names = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
        command = [conda_programs("seaweedfs") / "weed", "server", "-s3", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"]
        command += [
            f"-dir={self._folder}",
            "-master.volumeSizeLimitMB=64",
            "-volume.max=100",
            "-master.telemetry=false",
        ]
        command += ["-s3.port.iceberg=0", *(f"-{name}={port}" for name, port in zip(names, self._ports, strict=True))]
        with running(
            command, self._folder / "weed.log", self.url, cwd=self._folder, env=self.environment
        ) as self.process:
            keys = {"aws_access_key_id": "test", "aws_secret_access_key": "test", "region_name": "us-east-1"}
            self.client = botocore.session.Session().create_client("s3", endpoint_url=self.url, **keys)
            self.client.create_bucket(Bucket="gift")
            yield self


class GCS(BucketServer):
    """gcp-storage-emulator."""

    root = "gs://gift"
    endpoint_variable = "STORAGE_EMULATOR_HOST"

    def __init__(self, folder):
        self._folder, (self._port,) = folder, free_ports(1)
        self.url = f"http://127.0.0.1:{self._port}"
        self.environment = {"STORAGE_EMULATOR_HOST": self.url, "NO_GCE_CHECK": "true"}
        # Google's other clients, such as Arrow's, read other variables. They too are kept on this server.
        self.environment["CLOUD_STORAGE_EMULATOR_ENDPOINT"] = self.url
        self.environment |= {f"GCE_METADATA_{part}": f"127.0.0.1:{self._port}" for part in ("HOST", "ROOT", "IP")}

    @contextlib.contextmanager
    def running(self):
        command = [sys.executable, "-m", "gcp_storage_emulator", "start", "--in-memory", "--default-bucket=gift"]
        command += ["--host=127.0.0.1", f"--port={self._port}"]
        ready = f"{self.url}/storage/v1/b/gift"
        log = self._folder / "gcs.log"
        with running(command, log, ready, cwd=self._folder) as self.process:
            yield self
        assert "computeMetadata" not in log.read_text(), "a client looked for credentials"


@contextlib.contextmanager
def in_use(server):
    """Starts a bucket server, and points this process and its children at it."""
    with server.running(), pytest.MonkeyPatch.context() as patch:
        for name, value in server.environment.items():
            patch.setenv(name, value)
        yield server
