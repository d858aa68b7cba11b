"""Makes a model's 8-bit ONNX graphs once, and opens them for the CPU."""

import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

import numpy as np

from gift.runtime import resources, thread_pool
from gift.runtime.errors import SetupError
from gift.runtime.hashing import digest
from gift.runtime.user_cache import cached_folder
from gift.transforms.engine.code_fingerprint import code_fingerprint


def converted(script: ModuleType, name: str, revision: str, *arguments: object, hint: str = "") -> Path:
    """The folder that `python -m SCRIPT NAME ARGUMENTS... FOLDER` fills; anew when the script or its imports change."""

    def fill(folder: Path) -> None:
        # In a process of its own, so that the conversion's memory goes back to the system.
        command = [sys.executable, "-P", "-m", script.__name__, name, *map(str, arguments), str(folder)]
        done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"GIFT_DEVICE": "cpu"})
        if done.returncode:
            cause = (done.stderr.strip() or "the conversion was killed").splitlines()[-1]
            raise SetupError(f"Could not convert {name} to 8 bits: {cause} {hint}".strip())

    return cached_folder(f"onnx/{digest(code_fingerprint(script.__name__), revision, arguments)}", fill)


def opened(graph: Path) -> Callable[..., list[np.ndarray]]:
    """The graph as a function of arrays, on its share of the cores. Several threads may call it at once."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = resources.cores() // thread_pool.width()
    options.add_session_config_entry("session.force_spinning_stop", "1")  # Idle threads would starve other models.
    session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    names = [argument.name for argument in session.get_inputs()]
    return lambda *inputs: session.run(None, dict(zip(names, inputs, strict=True)))
