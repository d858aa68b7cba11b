"""Opens a trained run for inference."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from msgspec.structs import replace

from gift.model import checkpoint
from gift.model.encoders import HintEncoder, text_widths
from gift.model.sampler import Sampler
from gift.model.settings import ModelSizes
from gift.model.vegas import Vegas
from gift.runtime import devices, hub
from gift.runtime.errors import SetupError

_LEAST_RANGE = 0.05  # Logits that hardly differ stay near 0, and are not stretched into a curve.


def inference_device() -> torch.device:
    devices.require_device()
    return torch.device(devices.device())


def inference_precision() -> contextlib.AbstractContextManager:
    return contextlib.nullcontext() if devices.device() == "cpu" else torch.autocast("cuda", devices.half_precision())


def load_vegas(run: Path) -> Vegas:
    device, state = inference_device(), checkpoint.read_state(run)
    dtype = devices.half_precision() if device.type == "cuda" else torch.float32
    model = Vegas(trained_sizes(run, state), dtype, state.format_version)
    checkpoint.restore(model.trained_state(), run)
    return model.place(device)


def trained_sizes(run: Path, state: checkpoint.RunState) -> ModelSizes:
    """With the very backbone that the run was trained on, although the hub may have a later one."""
    sizes, then = state.settings.model, state.backbone_revision
    now = hub.revision(sizes.backbone)
    if then is None or then.rpartition("@")[2] == now.rpartition("@")[2]:
        return sizes
    if Path(sizes.backbone).expanduser().is_dir():
        raise SetupError(f"{run} was trained on {then}, but {sizes.backbone} now holds {now}. Put that one back.")
    return replace(sizes, backbone=then)


def relevance(logits: torch.Tensor) -> np.ndarray:
    """The sampler's logits, brought to [0, 1] in the same order."""
    values = logits.detach().float().cpu().numpy()
    return (values - values.min()) / max(float(np.ptp(values)), _LEAST_RANGE)


class TrainedSampler:
    """The sampler alone, without the language model."""

    def __init__(self, run: Path) -> None:
        state, self._device = checkpoint.read_state(run), inference_device()
        sizes = state.settings.model.sampler
        self._sampler = Sampler(sizes, *text_widths(sizes.encoder), knows_order=state.format_version > 1).eval()
        checkpoint.restore(dict(self._sampler.named_parameters(prefix="sampler")), run)
        self._sampler.to(self._device)
        self._hints = HintEncoder(sizes.encoder, self._device)

    @torch.no_grad()
    def __call__(self, embeddings: np.ndarray, hints: Sequence[str]) -> np.ndarray:
        frames = torch.from_numpy(embeddings).to(self._device)
        return np.stack([relevance(self._sampler(frames, hint)) for hint in self._hints(hints)])
