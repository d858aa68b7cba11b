"""Converts the first layers of Whisper's encoder to 8 bits."""

from collections.abc import Sequence
from pathlib import Path

from gift.transforms.networks.whisper_config import read_config

GRAPH = "layers.onnx"
_EXAMPLE_FRAMES = 200


def convert(name: str, layers: Sequence[int], folder: Path) -> None:
    import torch  # Here, since the process that only runs the graph imports this module too.

    from gift.transforms.networks.int8.onnx_export import export_onnx
    from gift.transforms.networks.speech_layers import SpeechLayers

    mel = torch.zeros(1, read_config(name).num_mel_bins, _EXAMPLE_FRAMES)
    export_onnx(SpeechLayers(name, layers), [mel], folder / GRAPH, varying={0: [2]})
