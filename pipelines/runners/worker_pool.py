"""Python workers for a Flink cluster on this machine: one process each, asked for over loopback.

Beam's own pool listens on every interface, and gives its workers none of the pipeline's options.
"""

import contextlib
import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import grpc
from apache_beam.portability.api import beam_fn_api_pb2, beam_fn_api_pb2_grpc

from gift.pipelines.runners.worker_errors import killed_error
from gift.pipelines.runners.worker_secrets import load_secrets_here
from gift.runtime import storage
from gift.runtime.devices import visible_gpus
from gift.runtime.errors import GiftError

_STATE_CACHE_BYTES = 100 << 20


class _Pool(beam_fn_api_pb2_grpc.BeamFnExternalWorkerPoolServicer):
    def __init__(self, folder: Path, workers: int, options: Sequence[str]) -> None:
        self._folder = folder
        self._workers = workers
        self._options = options
        self._gpus = visible_gpus()
        self._gpu_of: dict[str, str] = {}
        self._lock = threading.Lock()
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self.killed_by: signal.Signals | None = None

    def StartWorker(self, request: Any, context: Any) -> Any:
        # -P keeps the current folder off the path, so a worker runs the installed package.
        command = [sys.executable, "-P", "-m", __name__, request.control_endpoint.url, request.worker_id]
        environment = self._environment(request.worker_id)
        with (self._folder / "workers.log").open("ab") as log:
            process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=log, stderr=log, env=environment)
        assert process.stdin
        process.stdin.write(json.dumps(list(self._options)).encode() + b"\n")  # Not in argv: they may hold keys.
        process.stdin.flush()
        self._processes[request.worker_id] = process
        return beam_fn_api_pb2.StartWorkerResponse()

    def StopWorker(self, request: Any, context: Any) -> Any:
        self._stop(request.worker_id)
        return beam_fn_api_pb2.StopWorkerResponse()

    def stop_all(self) -> None:
        for worker_id in list(self._processes):
            self._stop(worker_id)

    def _stop(self, worker_id: str) -> None:
        if process := self._processes.pop(worker_id, None):
            if (status := process.poll()) and status < 0:
                self.killed_by = signal.Signals(-status)
            with process:
                process.kill()
        with self._lock:
            self._gpu_of.pop(worker_id, None)

    def _environment(self, worker_id: str) -> dict[str, str]:
        """Each worker takes its share of the machine's cores and memory, and the GPU that has the fewest."""
        environment = os.environ | {"GIFT_WORKERS": str(self._workers)}
        if self._gpus:
            with self._lock:
                gpu = min(self._gpus, key=list(self._gpu_of.values()).count)
                self._gpu_of[worker_id] = gpu
            environment["CUDA_VISIBLE_DEVICES"] = gpu
        return environment


@contextlib.contextmanager
def worker_pool(folder: Path, workers: int, options: Sequence[str]) -> Iterator[str]:
    """Gives the pool's address. It reports a killed worker, of which Flink sees only a broken connection."""
    load_secrets_here(options)
    pool, server = _Pool(folder, workers, options), grpc.server(ThreadPoolExecutor(4))
    beam_fn_api_pb2_grpc.add_BeamFnExternalWorkerPoolServicer_to_server(pool, server)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    try:
        yield f"127.0.0.1:{port}"
    except GiftError as error:
        pool.stop_all()
        if pool.killed_by:
            raise killed_error(pool.killed_by) from error
        raise
    finally:
        server.stop(0).wait()
        pool.stop_all()


def _work(control: str, worker_id: str) -> None:
    from apache_beam.runners.worker.sdk_worker import SdkHarness

    def end_with_the_launcher() -> None:
        sys.stdin.read()
        os._exit(1)

    storage.configure(json.loads(sys.stdin.readline()))
    threading.Thread(target=end_with_the_launcher, daemon=True).start()
    SdkHarness(control, worker_id=worker_id, state_cache_size=_STATE_CACHE_BYTES).run()


if __name__ == "__main__":
    _work(*sys.argv[1:])
