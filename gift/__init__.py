"""gift turns videos of people into an instruction dataset for social intelligence. This is its whole public API."""

import importlib
from typing import Any

# Each name is imported when first used, so that `gift --help` waits for none of them.
_HOMES = {
    "audit": "gift.auditing",
    "build": "gift.api",
    "check": "gift.checking",
    "show": "gift.api",
    "forget": "gift.api",
    "export": "gift.exports",
    "train": "gift.learning.vegas",
    "evaluate": "gift.learning.vegas",
    "ask": "gift.learning.vegas",
    "Dataset": "gift.schemas.dataset",
    "Evidence": "gift.schemas.types",
    "GiftError": "gift.runtime.errors",
    "InputError": "gift.runtime.errors",
    "Perceiver": "gift.transforms.perceive.custom",
    "Proposer": "gift.transforms.questions.proposal",
    "Proposal": "gift.transforms.questions.proposal",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gift' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)
