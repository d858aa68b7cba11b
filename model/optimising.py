"""The learning rate by step, and the optimiser's state as a checkpoint's tensors."""

import math
from typing import Any

import torch
from torch import Tensor

from gift.model.settings import StagePlan

_WARM_UP_SHARE = 0.05


def learning_rate(plan: StagePlan, step: int, steps: int) -> float:
    """A linear warm-up, times a cosine from the peak down to a tenth of it."""
    warm_up = min(1.0, (step + 1) / max(1.0, _WARM_UP_SHARE * steps))
    return plan.learning_rate * warm_up * (0.55 + 0.45 * math.cos(math.pi * step / steps))


def optimizer_tensors(adam: torch.optim.AdamW, scaler: Any) -> dict[str, Tensor]:
    """`scaler` is float16's gradient scaler, or None."""
    tensors = {f"{at}/{name}": value for at, own in adam.state_dict()["state"].items() for name, value in own.items()}
    scales = scaler.state_dict() if scaler else {}
    return tensors | {f"scaler/{name}": torch.tensor(value) for name, value in scales.items()}


def restore_optimizer(adam: torch.optim.AdamW, scaler: Any, tensors: dict[str, Tensor]) -> None:
    state: dict[str, dict[str, Tensor]] = {}
    for key, value in tensors.items():
        owner, name = key.split("/")
        state.setdefault(owner, {})[name] = value
    if (scales := state.pop("scaler", None)) and scaler:
        scaler.load_state_dict({name: value.item() for name, value in scales.items()})
    adam.load_state_dict(adam.state_dict() | {"state": {int(at): own for at, own in state.items()}})
