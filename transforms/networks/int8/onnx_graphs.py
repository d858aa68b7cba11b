"""Makes a model's 8-bit ONNX graphs once, and opens them for the CPU."""

from collections.abc import Callable
from pathlib import Path
from types import ModuleType

import numpy as np

from gift.runtime import resources, thread_pool
from gift.runtime.errors import SetupError
from gift.runtime.hashing import digest
from gift.runtime.user_cache import cached_folder
from gift.transforms.engine.code_fingerprint import code_fingerprint
from gift.transforms.networks.int8.converting_process import call_apart


def converted(script: ModuleType, name: str, revision: str, *arguments: object, hint: str = "") -> Path:
    """The folder that `script.convert(name, *arguments, folder)` fills; anew when the script or its imports change."""

    def fill(folder: Path) -> None:
        try:
            call_apart(script.convert, name, *arguments, folder)
        except Exception as error:  # A model that will not convert may raise anything.
            cause = (str(error).strip() or type(error).__name__).splitlines()[0]
            raise SetupError(f"Could not convert {name} to 8 bits: {cause} {hint}".strip()) from error

    return cached_folder(f"onnx/{digest(code_fingerprint(script.__name__), revision, arguments)}", fill)


def opened(graph: Path) -> Callable[..., list[np.ndarray]]:
    """The graph as a function of arrays, on its share of the cores. Several threads may call it at once."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = resources.cores() // thread_pool.width()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # Idle threads would starve others.
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False  # Each graph would keep its largest needs.
    session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    names = [argument.name for argument in session.get_inputs()]
    return lambda *inputs: session.run(None, dict(zip(names, inputs, strict=True)))
