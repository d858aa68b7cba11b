"""The base of the built-in perceivers."""

from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from gift.schemas.cues import Cue
from gift.schemas.types import Evidence, Share
from gift.transforms.clip import ClipView
from gift.transforms.elements import Perceived
from gift.transforms.engine.stage import Stage

MEASURED = "gift:signal-measures@1"  # The origin of evidence that is computed, with no model behind it.


def with_distribution(subject: Evidence, cue: Cue, shares: list[Share], origin: str) -> Evidence:
    """A classifier's reading of the same person at the same time as `subject`. `shares` has the likeliest first."""
    top = shares[0]
    return replace(subject, cue=cue, label=top.label, confidence=top.probability, distribution=shares, origin=origin)


class PerceiverStage(Stage):
    def applies_to(self, clip: ClipView) -> bool:
        """False spares loading the models."""
        return True

    def perceive(self, clip: ClipView, models: Any) -> Iterable[Evidence]:
        raise NotImplementedError

    def without_models(self, clip: ClipView) -> Perceived | None:
        return None if self.applies_to(clip) else Perceived([])

    def run(self, clip: ClipView, models: Any) -> Perceived:
        return Perceived(list(self.perceive(clip, models)))
