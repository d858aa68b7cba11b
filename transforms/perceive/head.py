"""A linear classifier over a frozen encoder's features, with the confidence below which it abstains."""

from pathlib import Path

import msgspec
import numpy as np
from safetensors.numpy import load_file, save_file


class HeadCard(msgspec.Struct, frozen=True):
    encoder: str
    labels: list[str]
    threshold: float
    familiar_within: float  # A mean squared z-score that three quarters of the fitting data stays within.
    trained_on: str
    licence: str


class Head:
    def __init__(
        self, card: HeadCard, weight: np.ndarray, bias: np.ndarray, mean: np.ndarray, spread: np.ndarray
    ) -> None:
        self.card, self.weight, self.bias, self.mean, self.spread = card, weight, bias, mean, spread

    def is_familiar(self, features: np.ndarray) -> np.ndarray:
        """Whether each input is like those that the threshold was calibrated on."""
        return (((features - self.mean) / self.spread) ** 2).mean(-1) <= self.card.familiar_within

    def __call__(self, features: np.ndarray) -> np.ndarray:
        from scipy.special import softmax  # A run with nothing to do should not wait for it.

        return softmax(features @ self.weight + self.bias, axis=-1)

    @classmethod
    def load(cls, folder: Path) -> "Head":
        card = msgspec.json.decode((folder / "head.json").read_bytes(), type=HeadCard)
        return cls(card, **load_file(folder / "head.safetensors"))

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "head.json").write_bytes(msgspec.json.format(msgspec.json.encode(self.card)) + b"\n")
        arrays = {"weight": self.weight, "bias": self.bias, "mean": self.mean, "spread": self.spread}
        save_file({k: np.ascontiguousarray(v, np.float32) for k, v in arrays.items()}, folder / "head.safetensors")
