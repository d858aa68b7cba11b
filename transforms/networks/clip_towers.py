"""The image and text towers of an open_clip model, each giving unit vectors."""

import json
from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np
from PIL import Image, ImageOps

from gift.runtime.devices import device
from gift.runtime.thread_pool import map_in_pool
from gift.transforms.networks import open_clip_loader
from gift.transforms.networks.int8 import convert_clip, onnx_graphs
from gift.transforms.networks.open_clip_loader import Preprocessing

_BATCH = 32
_Tower = Literal["image", "text"]
Forward = Callable[[np.ndarray], np.ndarray]


class ImageTower:
    def __init__(self, name: str, *, exact: bool = False, image_size: int | None = None) -> None:
        self._forward, self._config = _load(name, "image", exact, image_size)

    def __call__(self, images: Sequence[Image.Image]) -> np.ndarray:
        return self.encode(np.stack([self.pixels(image) for image in images]))

    def encode(self, pixels: np.ndarray) -> np.ndarray:
        return _unit(self._forward(pixels))

    def pixels(self, image: Image.Image) -> np.ndarray:
        size = open_clip_loader.image_size_of(self._config)
        image = image.convert("RGB")
        if self._config["resize_mode"] == "squash":
            image = image.resize(size, Image.Resampling.BICUBIC)
        elif self._config["resize_mode"] == "longest":
            image = ImageOps.pad(image, size)
        else:
            image = ImageOps.fit(image, size)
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


def _load(name: str, tower: _Tower, exact: bool, image_size: int | None) -> tuple[Forward, Preprocessing]:
    if device() == "cpu" and not exact:
        return _load_int8(name, tower, image_size)
    import torch

    model = open_clip_loader.load_model(name, image_size).to(device())
    encode = model.encode_image if tower == "image" else model.encode_text

    def forward(inputs: np.ndarray) -> np.ndarray:
        with torch.inference_mode(), torch.autocast(device(), torch.float16, enabled=not exact):
            batches = torch.from_numpy(inputs).split(_BATCH)
            return torch.cat([encode(batch.to(device())) for batch in batches]).float().cpu().numpy()

    return forward, model.visual.preprocess_cfg


def _load_int8(name: str, tower: _Tower, image_size: int | None) -> tuple[Forward, Preprocessing]:
    revision, hint = open_clip_loader.revision(name), "embed.exact=true skips the conversion."
    folder = onnx_graphs.converted(convert_clip, name, revision, tower, image_size, hint=hint)
    graph = onnx_graphs.opened(folder / "tower.onnx")

    def forward(inputs: np.ndarray) -> np.ndarray:
        # 8-bit scales are shared within a batch, so one at a time keeps each result its own. It is no slower.
        return np.concatenate(map_in_pool(lambda one: graph(one[None])[0], inputs))

    return forward, json.loads((folder / "preprocess.json").read_text())
