"""The image and text towers of an open_clip model, each giving unit vectors."""

import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from gift.runtime.devices import device
from gift.runtime.thread_pool import map_in_pool
from gift.transforms.networks import onnx_graphs, open_clip_loader

_EXPORT_VERSION = 2
Forward = Callable[[np.ndarray], np.ndarray]


class ImageTower:
    def __init__(self, name: str, *, exact: bool = False, image_size: int | None = None) -> None:
        self._forward, self._config = _load(name, "image", exact, image_size)

    def __call__(self, images: Sequence[Image.Image]) -> np.ndarray:
        return self.encode(np.stack([self.pixels(image) for image in images]))

    def encode(self, pixels: np.ndarray) -> np.ndarray:
        return _unit(self._forward(pixels))

    def pixels(self, image: Image.Image) -> np.ndarray:
        size = self._config["size"]
        size = (size, size) if isinstance(size, int) else tuple(size)
        image = image.convert("RGB")
        if self._config["resize_mode"] == "squash":
            image = image.resize(size, Image.Resampling.BICUBIC)
        else:
            image = (ImageOps.pad if self._config["resize_mode"] == "longest" else ImageOps.fit)(image, size)
        scaled = (np.asarray(image, np.float32) / 255 - self._config["mean"]) / self._config["std"]
        return scaled.transpose(2, 0, 1).astype(np.float32)


class TextTower:
    def __init__(self, name: str, *, exact: bool = False) -> None:
        self._forward, _ = _load(name, "text", exact, None)
        self._tokenize = open_clip_loader.load_tokenizer(name)

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        return _unit(self._forward(self._tokenize(list(texts)).astype(np.int64)))


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _load(name: str, tower: str, exact: bool, image_size: int | None) -> tuple[Forward, dict[str, Any]]:
    if device() == "cpu" and not exact:
        return _load_int8(name, tower, image_size)
    import torch

    model = open_clip_loader.load_model(name, image_size).to(device())
    encode = getattr(model, f"encode_{tower}")

    def forward(inputs: np.ndarray) -> np.ndarray:
        with torch.inference_mode(), torch.autocast(device(), torch.float16, enabled=not exact):
            batches = torch.from_numpy(inputs).split(32)
            return torch.cat([encode(batch.to(device())) for batch in batches]).float().cpu().numpy()

    return forward, model.visual.preprocess_cfg


def _load_int8(name: str, tower: str, image_size: int | None) -> tuple[Forward, dict[str, Any]]:
    key, hint = (open_clip_loader.revision(name), _EXPORT_VERSION), "embed.exact=true skips the conversion."
    folder = onnx_graphs.exported(__name__, name, [tower, image_size or 0], key=key, hint=hint)
    graph = onnx_graphs.opened(folder / "tower.onnx")

    def forward(inputs: np.ndarray) -> np.ndarray:
        # 8-bit scales are shared within a batch, so one at a time keeps each result its own. It is no slower.
        return np.concatenate(map_in_pool(lambda one: graph(one[None])[0], inputs))

    return forward, json.loads((folder / "preprocess.json").read_text())


def _export(name: str, tower: str, image_size: int | None, folder: Path) -> None:
    import torch

    from gift.transforms.networks.int8 import export_onnx
    from gift.transforms.networks.smoothing import smooth

    model = open_clip_loader.load_model(name, image_size)
    config = model.visual.preprocess_cfg
    (folder / "preprocess.json").write_text(json.dumps(config))
    model.forward = getattr(model, f"encode_{tower}")
    if tower == "image":
        size = config["size"]
        size = (size, size) if isinstance(size, int) else size
        example = torch.zeros(1, 3, *size)
        smooth(model.visual, model.encode_image, size)
    else:
        torch.backends.mha.set_fastpath_enabled(False)  # The fused operator has no ONNX form.
        example = torch.from_numpy(open_clip_loader.load_tokenizer(name)(["a photo"]))
    export_onnx(model, [example], folder / "tower.onnx")


if __name__ == "__main__":
    _export(sys.argv[1], sys.argv[2], int(sys.argv[3]) or None, Path(sys.argv[4]))
