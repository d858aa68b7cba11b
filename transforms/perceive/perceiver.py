"""The base of every perceiver, built in or a user's own."""

from collections.abc import Iterable
from typing import Any

from gift.schemas.types import Evidence
from gift.transforms.clip import ClipView
from gift.transforms.elements import Perceived
from gift.transforms.engine.stage import Stage

MEASURED = "gift:signal-measures@1"  # The origin of evidence that is computed, with no model behind it.


class Perceiver(Stage):
    """Give it a `name`, load models in `load`, and yield Evidence from `perceive`."""

    needs: tuple[str, ...] = ("decode", "transcribe")

    def applies_to(self, clip: ClipView) -> bool:
        """False spares loading the models."""
        return True

    def perceive(self, clip: ClipView, models: Any) -> Iterable[Evidence]:
        raise NotImplementedError

    def without_models(self, clip: ClipView) -> Perceived | None:
        return None if self.applies_to(clip) else Perceived([])

    def run(self, clip: ClipView, models: Any) -> Perceived:
        return Perceived(list(self.perceive(clip, models)))
