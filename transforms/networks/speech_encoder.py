"""The states of some layers of Whisper's encoder: in 8 bits on a CPU, and in half precision on a GPU."""

from collections.abc import Callable, Sequence

import numpy as np

from gift.runtime.devices import device
from gift.transforms.networks import convert_speech_layers
from gift.transforms.networks.catalogue import revision
from gift.transforms.networks.int8 import onnx_graphs
from gift.transforms.networks.whisper_config import read_config

SAMPLES_A_STATE = 320
_FEWEST_SAMPLES = 1600  # A tenth of a second, which gives the spectrogram and the convolutions a few frames.
_LEVEL = 0.05  # The root mean square that every sound is brought to.
_FAINTEST = 0.001  # Anything fainter stays faint, so that a quiet room is not heard as a roar.

_Network = Callable[[np.ndarray], np.ndarray]


class SpeechEncoder:
    """`layers` are counted from 1. Several threads may call it at once."""

    def __init__(self, name: str, layers: Sequence[int]) -> None:
        from faster_whisper.feature_extractor import FeatureExtractor

        self._mel = FeatureExtractor(read_config(name).num_mel_bins)
        self._network = _on_onnx(name, layers) if device() == "cpu" else _on_torch(name, layers)

    def __call__(self, samples: np.ndarray) -> np.ndarray:
        """Up to 30 s of sound -> [a state each 20 ms, layers, width]. Recording level is taken out first."""
        samples = np.pad(samples, (0, max(0, _FEWEST_SAMPLES - len(samples))))
        level = max(float(np.sqrt(np.mean(samples**2))), _FAINTEST)
        mel = self._mel(samples * (_LEVEL / level), padding=0)
        return self._network(mel[None].astype(np.float32))


def _on_onnx(name: str, layers: Sequence[int]) -> _Network:
    folder = onnx_graphs.converted(convert_speech_layers, name, revision(name), tuple(layers))
    graph = onnx_graphs.opened(folder / convert_speech_layers.GRAPH)
    return lambda mel: graph(mel)[0]


def _on_torch(name: str, layers: Sequence[int]) -> _Network:
    import torch

    from gift.transforms.networks.speech_layers import SpeechLayers

    network = SpeechLayers(name, layers)

    @torch.inference_mode()
    def run(mel: np.ndarray) -> np.ndarray:
        return network(torch.from_numpy(mel).to(next(network.parameters()))).float().cpu().numpy()

    return run
