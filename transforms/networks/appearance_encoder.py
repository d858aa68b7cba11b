"""DINOv2's features of small pictures: one vector for the whole, and one for each patch."""

import json
from collections.abc import Callable, Sequence

import cv2
import numpy as np

from gift.runtime.devices import device
from gift.runtime.errors import SetupError
from gift.transforms.networks.catalogue import locate, revision
from gift.transforms.networks.int8 import convert_encoder, onnx_graphs

SIDE_IN_PATCHES = 8
_MEAN, _DEVIATION = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)
_Network = Callable[[np.ndarray], np.ndarray]


class AppearanceEncoder:
    """In 8 bits on a CPU. Several threads may call it at once."""

    def __init__(self, name: str) -> None:
        config = json.loads((locate(name) / "config.json").read_text())
        if "patch_size" not in config:
            raise SetupError(f"{name} has no patch size, so it is not a DINOv2 model.")
        self._side = SIDE_IN_PATCHES * config["patch_size"]
        self._network = _on_onnx(name, self._side) if device() == "cpu" else _on_torch(name)

    def __call__(self, pictures: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """[pictures, width] and [pictures, rows, columns, width]."""
        sized = np.stack([cv2.resize(picture, (self._side,) * 2, interpolation=cv2.INTER_AREA) for picture in pictures])
        states = self._network(((sized / np.float32(255) - _MEAN) / _DEVIATION).transpose(0, 3, 1, 2))
        patches = states[:, -(SIDE_IN_PATCHES**2) :]
        return states[:, 0], patches.reshape(len(pictures), SIDE_IN_PATCHES, SIDE_IN_PATCHES, -1)


def _on_onnx(name: str, side: int) -> _Network:
    folder = onnx_graphs.converted(convert_encoder, name, revision(name), side)
    graph = onnx_graphs.opened(folder / convert_encoder.GRAPH)
    return lambda pixels: np.concatenate([graph(one[None])[0] for one in pixels])


def _on_torch(name: str) -> _Network:
    import torch

    from gift.runtime.pretrained import load_pretrained

    model = load_pretrained("AutoModel", name)

    @torch.inference_mode()
    def run(pixels: np.ndarray) -> np.ndarray:
        return model(torch.from_numpy(pixels).to(model.device, model.dtype)).last_hidden_state.float().cpu().numpy()

    return run
