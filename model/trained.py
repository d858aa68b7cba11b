"""Opens a trained run for inference."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from gift.model import checkpoint
from gift.model.encoders import HintEncoder, text_widths
from gift.model.sampler import Sampler
from gift.model.vegas import Vegas

_LEAST_RANGE = 0.05  # Logits that hardly differ stay near 0, and are not stretched into a curve.


def inference_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def load_vegas(run: Path) -> Vegas:
    device, sizes = inference_device(), checkpoint.read_state(run).settings.model
    model = Vegas(sizes, torch.bfloat16 if device.type == "cuda" else torch.float32)
    checkpoint.restore(model.trained_state(), run)
    return model.place(device)


def relevance(logits: torch.Tensor) -> np.ndarray:
    """The sampler's logits, brought to [0, 1] in the same order."""
    values = logits.detach().float().cpu().numpy()
    return (values - values.min()) / max(float(np.ptp(values)), _LEAST_RANGE)


class TrainedSampler:
    """The sampler alone, without the language model."""

    def __init__(self, run: Path) -> None:
        sizes, self._device = checkpoint.read_state(run).settings.model.sampler, inference_device()
        self._sampler = Sampler(sizes, *text_widths(sizes.encoder)).eval()
        checkpoint.restore(dict(self._sampler.named_parameters(prefix="sampler")), run)
        self._sampler.to(self._device)
        self._hints = HintEncoder(sizes.encoder, self._device)

    @torch.no_grad()
    def __call__(self, embeddings: np.ndarray, hints: Sequence[str]) -> np.ndarray:
        frames = torch.from_numpy(embeddings).to(self._device)
        return np.stack([relevance(self._sampler(frames, self._hints(hint))) for hint in hints])
