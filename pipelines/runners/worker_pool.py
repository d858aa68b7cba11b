"""Python workers for a Flink cluster on this machine: one process each, asked for over loopback.

Beam's own pool listens on every interface, and gives its workers none of the pipeline's options.
"""

import contextlib
import json
import os
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import grpc
from apache_beam.portability.api import beam_fn_api_pb2, beam_fn_api_pb2_grpc

from gift.runtime import storage
from gift.runtime.devices import threads


class _Pool(beam_fn_api_pb2_grpc.BeamFnExternalWorkerPoolServicer):
    def __init__(self, folder: Path, workers: int, options: Sequence[str]) -> None:
        self._folder, self._options = folder, options
        self._environment = os.environ | {"OMP_NUM_THREADS": str(max(1, threads() // workers))}
        self.processes: dict[str, subprocess.Popen[bytes]] = {}

    def StartWorker(self, request: Any, context: Any) -> Any:
        with (self._folder / "workers.log").open("ab") as log:
            # -P keeps the current folder off the path, so a worker runs the installed package.
            command = [sys.executable, "-P", "-m", __name__, request.control_endpoint.url, request.worker_id]
            process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=log, stderr=log, env=self._environment)
        assert process.stdin
        process.stdin.write(json.dumps(list(self._options)).encode() + b"\n")  # Not in argv: they may hold keys.
        process.stdin.flush()
        self.processes[request.worker_id] = process
        return beam_fn_api_pb2.StartWorkerResponse()

    def StopWorker(self, request: Any, context: Any) -> Any:
        self.stop(request.worker_id)
        return beam_fn_api_pb2.StopWorkerResponse()

    def stop(self, worker_id: str) -> None:
        if process := self.processes.pop(worker_id, None):
            with process:
                process.kill()


@contextlib.contextmanager
def worker_pool(folder: Path, workers: int, options: Sequence[str]) -> Iterator[str]:
    """Gives the pool's address."""
    pool, server = _Pool(folder, workers, options), grpc.server(ThreadPoolExecutor(4))
    beam_fn_api_pb2_grpc.add_BeamFnExternalWorkerPoolServicer_to_server(pool, server)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    try:
        yield f"127.0.0.1:{port}"
    finally:
        server.stop(0).wait()
        for worker_id in list(pool.processes):
            pool.stop(worker_id)


def _work(control: str, worker_id: str) -> None:
    from apache_beam.runners.worker.sdk_worker import SdkHarness

    def end_with_the_launcher() -> None:
        sys.stdin.read()
        os._exit(1)

    storage.configure(json.loads(sys.stdin.readline()))
    threading.Thread(target=end_with_the_launcher, daemon=True).start()
    SdkHarness(control, worker_id=worker_id, state_cache_size=100 << 20).run()


if __name__ == "__main__":
    _work(*sys.argv[1:])
