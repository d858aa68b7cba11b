"""Starts llama.cpp's server on loopback, and builds through it: `make dataset-llama`."""

import contextlib
import os
import secrets
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path

import click

from examples.smollm_gguf import gguf_of
from gift.runtime.conda import conda_programs
from gift.runtime.user_cache import cache_root

_START_SECONDS = 300


@contextlib.contextmanager
def llama_server(model: str, key: str, log: Path, context: int = 8192) -> Iterator[str]:
    """Gives its URL. `model` is a GGUF file, or a SmolLM2 model's name on the hub."""
    weights = Path(model) if model.endswith(".gguf") else gguf_of(model)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    command = [conda_programs("llama.cpp * cpu*") / "llama-server", "-m", weights, "-c", context, "-np", 1]
    command += ["--host", "127.0.0.1", "--port", port]
    environment = os.environ | {"LLAMA_API_KEY": key}
    with (
        log.open("wb") as output,
        subprocess.Popen(list(map(str, command)), stdout=output, stderr=output, env=environment) as server,
    ):
        try:
            deadline = time.monotonic() + _START_SECONDS
            while not _is_up(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    raise click.ClickException(f"llama.cpp's server did not start on {weights}; see {log}.")
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def _is_up(port: int) -> bool:
    try:
        with urllib.request.urlopen(f"http://127.0.0.1:{port}/health", timeout=2):
            return True
    except OSError:
        return False


@click.command(help=__doc__, context_settings={"ignore_unknown_options": True})
@click.argument("model")
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def main(model: str, arguments: tuple[str, ...]) -> None:
    key = secrets.token_hex()
    cache_root().mkdir(parents=True, exist_ok=True)
    with llama_server(model, key, cache_root() / "llama-server.log") as url:
        settings = {
            "propose.route": "endpoint",
            "propose.model": Path(model).name,
            "propose.questions": 2,
            "propose.max_tokens": 2000,
            "endpoint.url": url,
            "endpoint.concurrency": 1,
            "endpoint.timeout": 3600,
        }
        flags = [f"--set={name}={value}" for name, value in settings.items()]
        command = [sys.executable, "-m", "gift", "build", *flags, *arguments]
        sys.exit(subprocess.call(command, env=os.environ | {"GIFT_API_KEY": key}))


if __name__ == "__main__":
    main()
