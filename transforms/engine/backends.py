"""What runs a stage's networks. It is part of the cache key, since each backend rounds in its own way."""

import functools
from importlib.metadata import version
from typing import NamedTuple

from gift.runtime.devices import device


class Backend(NamedTuple):
    libraries: tuple[str, ...]
    on_cpu: str = "float32"
    on_gpu: str = "float16"

    def describe(self) -> str:
        """As it is in this process: a worker may have a GPU that its launcher lacks."""
        precision = self.on_cpu if device() == "cpu" else self.on_gpu
        return ", ".join([f"{device().partition(':')[0]} {precision}", *map(library_version, self.libraries)])


TORCH = Backend(("torch", "transformers"))
TORCH_INT8 = TORCH._replace(on_cpu="int8")
ONNX_INT8 = Backend(("onnxruntime", "torch", "transformers"), on_cpu="int8")


@functools.cache
def library_version(name: str) -> str:
    return f"{name} {version(name)}"
