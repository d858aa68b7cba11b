"""pyannote's segmentation: which of up to three voices speak at each instant of a window, two at once included."""

import numpy as np

from gift.runtime.errors import SetupError
from gift.schemas.types import SAMPLE_RATE
from gift.transforms.networks.catalogue import locate
from gift.transforms.networks.int8 import onnx_graphs

DEFAULT_MODEL = "onnx-community/pyannote-segmentation-3.0"
WINDOW_SECONDS = 10
FRAME_SECONDS = 270 / SAMPLE_RATE
FIRST_FRAME_SECONDS = 0.0225  # Where the first frame begins, once its receptive field is centred.
# The network gives one of these classes: silence, a voice, or a pair.
_VOICES_OF_CLASS = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]], np.float32)


class SpeakerSegmentation:
    def __init__(self, name: str = DEFAULT_MODEL) -> None:
        path = locate(name) / "onnx" / "model.onnx"
        if not path.exists():
            raise SetupError(f"{name} has no onnx/model.onnx, so it cannot segment speakers.")
        self._graph = onnx_graphs.opened(path)

    def __call__(self, samples: np.ndarray) -> np.ndarray:
        """[frames, 3] probabilities for one window, padded if short. A column is a voice within this window only."""
        window = np.pad(samples, (0, WINDOW_SECONDS * SAMPLE_RATE - len(samples))).astype(np.float32)
        log_probabilities = self._graph(window[None, None])[0][0]
        return np.exp(log_probabilities) @ _VOICES_OF_CLASS
