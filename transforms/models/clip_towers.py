"""The image and text towers of an open_clip model, each giving unit vectors."""

import json
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from gift.schemas.errors import SetupError
from gift.schemas.identity import digest
from gift.transforms.models import open_clip_loader
from gift.transforms.models.cache import cached_folder
from gift.transforms.models.device import device, threads

_EXPORT_VERSION = 1
Forward = Callable[[np.ndarray], np.ndarray]


class ImageTower:
    def __init__(self, name: str, *, exact: bool = False, image_size: int | None = None) -> None:
        self._forward, self._config = _load(name, "image", exact, image_size)
        # 8-bit scales are shared within a batch, so one image at a time keeps each result its own. It is no slower.
        self._batch = 1 if _uses_int8(exact) else 32

    def __call__(self, images: Sequence[Image.Image]) -> np.ndarray:
        return self.encode(np.stack([self.pixels(image) for image in images]))

    def encode(self, pixels: np.ndarray) -> np.ndarray:
        return _in_batches(self._forward, pixels, self._batch)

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
        self._batch = 1 if _uses_int8(exact) else 32

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        return _in_batches(self._forward, self._tokenize(list(texts)).astype(np.int64), self._batch)


def _uses_int8(exact: bool) -> bool:
    return device() == "cpu" and not exact


def _in_batches(forward: Forward, inputs: np.ndarray, size: int) -> np.ndarray:
    vectors = np.concatenate([forward(inputs[at : at + size]) for at in range(0, len(inputs), size)])
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _load(name: str, tower: str, exact: bool, image_size: int | None) -> tuple[Forward, dict[str, Any]]:
    if _uses_int8(exact):
        return _load_int8(name, tower, image_size)
    import torch

    model = open_clip_loader.load_model(name, image_size).to(device())
    encode = getattr(model, f"encode_{tower}")

    def forward(inputs: np.ndarray) -> np.ndarray:
        with torch.inference_mode(), torch.autocast(device(), torch.float16, enabled=not exact):
            return encode(torch.from_numpy(inputs).to(device())).float().cpu().numpy()

    return forward, model.visual.preprocess_cfg


def _load_int8(name: str, tower: str, image_size: int | None) -> tuple[Forward, dict[str, Any]]:
    import onnxruntime

    def fill(folder: Path) -> None:
        # In a process of its own, so that the export's memory goes back to the system.
        command = [sys.executable, "-m", __name__, name, tower, str(image_size or 0), str(folder)]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            cause = (done.stderr.strip() or "the export was killed").splitlines()[-1]
            raise SetupError(f"Could not convert {name} to 8 bits: {cause} embed.exact=true skips the conversion.")

    key = digest(open_clip_loader.revision(name), tower, image_size, _EXPORT_VERSION)
    folder = cached_folder(f"onnx/{key}", fill)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads()
    options.add_session_config_entry("session.force_spinning_stop", "1")  # Idle threads would starve other models.
    session = onnxruntime.InferenceSession(folder / "tower.onnx", options, providers=["CPUExecutionProvider"])
    return lambda inputs: session.run(None, {"x": inputs})[0], json.loads((folder / "preprocess.json").read_text())


def _export(name: str, tower: str, image_size: int | None, folder: Path) -> None:
    import torch

    from gift.transforms.models.int8 import export_onnx

    model = open_clip_loader.load_model(name, image_size)
    config = model.visual.preprocess_cfg
    (folder / "preprocess.json").write_text(json.dumps(config))
    model.forward = getattr(model, f"encode_{tower}")
    if tower == "image":
        size = config["size"]
        example = torch.zeros(1, 3, *((size, size) if isinstance(size, int) else size))
    else:
        torch.backends.mha.set_fastpath_enabled(False)  # The fused operator has no ONNX form.
        example = torch.from_numpy(open_clip_loader.load_tokenizer(name)(["a photo"]))
    export_onnx(model, example, folder / "tower.onnx")


if __name__ == "__main__":
    _export(sys.argv[1], sys.argv[2], int(sys.argv[3]) or None, Path(sys.argv[4]))
