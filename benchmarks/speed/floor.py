"""The floor: a build's forward passes alone, replayed on every core with inputs of the same shapes.

python -m benchmarks.speed.floor ARGUMENTS OF GIFT BUILD...
"""

import functools
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from gift.cli import main
from gift.runtime import resources
from gift.transforms.networks.int8 import onnx_graphs

# The other graphs multiply at the processor's full rate on one input. The decoder's weights are read once a call.
_DECODER_ROWS = (1, 4, 8)


class Call(NamedTuple):
    graph: Callable
    inputs: tuple[tuple[tuple[int, ...], np.dtype], ...]
    is_decoder_step: bool


def recorded_build(arguments: list[str]) -> list[Call]:
    calls, opened = [], onnx_graphs.opened

    def recording(path):
        graph = opened(path)

        def run(*inputs):
            calls.append(Call(graph, tuple((own.shape, own.dtype) for own in inputs), path.stem == "decoder_step"))
            return graph(*inputs)

        return run

    onnx_graphs.opened = recording
    main(["build", *arguments], standalone_mode=False)
    return calls


def rebatched(steps: list[Call], rows: int) -> list[Call]:
    """As many rows in all, that many to a call."""
    calls, waiting = [], 0
    for step in steps:
        (tokens, whole), position, (past, real), *memory = step.inputs
        waiting += tokens[0]
        inputs = ((rows,), whole), position, ((past[0], rows, *past[2:]), real)
        inputs += tuple(((rows, *shape[1:]), kind) for shape, kind in memory)
        calls += [step._replace(inputs=inputs)] * (waiting // rows)
        waiting %= rows
    return calls


def replay_seconds(calls: list[Call]) -> float:
    @functools.lru_cache(128)
    def filled(place: int, shape: tuple[int, ...], kind: np.dtype) -> np.ndarray:
        return np.ones(shape, kind)

    def seconds(call: Call) -> float:
        inputs = [filled(place, *own) for place, own in enumerate(call.inputs)]
        began = time.monotonic()
        call.graph(*inputs)
        return time.monotonic() - began

    with ThreadPoolExecutor(resources.cores()) as pool:
        return sum(pool.map(seconds, calls)) / resources.cores()


if __name__ == "__main__":
    made = recorded_build(sys.argv[1:])
    steps = [call for call in made if call.is_decoder_step]
    decoding = min(replay_seconds(rebatched(steps, rows)) for rows in _DECODER_ROWS)
    print(decoding + replay_seconds([call for call in made if not call.is_decoder_step]))
