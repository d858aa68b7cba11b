"""Runs Whisper's network: in 8 bits on ONNX Runtime on a CPU, and in half precision on a GPU."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gift.runtime.devices import device
from gift.runtime.errors import SetupError
from gift.runtime.pretrained import load_pretrained
from gift.transforms.networks import onnx_graphs
from gift.transforms.networks.catalogue import locate, revision

_EXPORT_VERSION = 1


class Step(NamedTuple):
    logits: np.ndarray  # [hypotheses, vocabulary]
    past: Any  # [2 * layers, hypotheses, heads, steps, head width], wherever the engine keeps it.
    timing: np.ndarray  # [timing heads, 1500]


class Engine:
    def __init__(self, name: str) -> None:
        self.config = whisper_config(name)
        self._hear, self._speak = _on_onnx(name) if device() == "cpu" else _on_torch(name)

    def hear(self, mel: np.ndarray) -> Sequence[Any]:
        return self._hear(mel[None].astype(np.float32))

    def step(self, heard: Sequence[Any], tokens: Sequence[int], past: Any = None) -> Step:
        past = _no_past(self.config, len(tokens)) if past is None else past
        logits, past, timing = self._speak(np.array(tokens), np.array([past.shape[3]]), past, *heard)
        if not isinstance(logits, np.ndarray):
            logits, timing = logits.float().cpu().numpy(), timing.float().cpu().numpy()
        return Step(logits, past, timing)


def whisper_config(name: str) -> dict[str, Any]:
    config, tokenizer = locate(name) / "config.json", locate(name) / "tokenizer.json"
    found = json.loads(config.read_text()) if config.exists() else {}
    if found.get("model_type") != "whisper" or not tokenizer.exists():
        raise SetupError(f"{name} is not a Whisper model in transformers' layout, with a tokenizer.json.")
    return found


def _no_past(config: dict[str, Any], hypotheses: int, steps: int = 0) -> np.ndarray:
    heads = config["decoder_attention_heads"]
    return np.zeros((2 * config["decoder_layers"], hypotheses, heads, steps, config["d_model"] // heads), np.float32)


def _halves(name: str) -> tuple[Any, Any]:
    from gift.transforms.networks.whisper_network import Hear, Speak

    whisper, config = load_pretrained("WhisperModel", name), whisper_config(name)
    generation = locate(name) / "generation_config.json"
    named = json.loads(generation.read_text()).get("alignment_heads") if generation.exists() else None
    layers, heads = config["decoder_layers"], config["decoder_attention_heads"]
    # A distilled model may name its teacher's heads. Without usable ones, OpenAI's code takes the upper half's.
    if not named or max(layer for layer, _ in named) >= layers:
        named = [[layer, head] for layer in range(layers // 2, layers) for head in range(heads)]
    return Hear(whisper), Speak(whisper, named)


def _on_torch(name: str) -> list[Any]:
    import torch

    def runner(half: Any) -> Any:
        weight = next(half.parameters())

        @torch.inference_mode()
        def run(*inputs: Any) -> Any:
            tensors = (torch.as_tensor(value, device=weight.device) for value in inputs)
            return half(*(value.to(weight.dtype) if value.is_floating_point() else value for value in tensors))

        return run

    return [runner(half) for half in _halves(name)]


def _on_onnx(name: str) -> list[Any]:
    folder = onnx_graphs.exported(__name__, name, [], key=(revision(name), _EXPORT_VERSION))
    return [onnx_graphs.opened(folder / f"{half}.onnx") for half in ("hear", "speak")]


def _export(name: str, folder: Path) -> None:
    import torch

    from gift.transforms.networks.int8 import export_onnx

    (hear, speak), config = _halves(name), whisper_config(name)
    mel = torch.zeros(1, config["num_mel_bins"], 2 * config["max_source_positions"])
    heard = export_onnx(hear, [mel], folder / "hear.onnx")
    inputs = [torch.zeros(2, dtype=torch.long), torch.ones(1, dtype=torch.long), torch.tensor(_no_past(config, 2, 1))]
    export_onnx(speak, [*inputs, *heard], folder / "speak.onnx", varying={0: [0], 2: [1, 3]})


if __name__ == "__main__":
    _export(sys.argv[1], Path(sys.argv[2]))
