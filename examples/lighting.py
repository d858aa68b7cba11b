"""A perceiver of your own: `gift build VIDEOS --out DIR --set perceive.extra=examples/lighting.py:Lighting`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

import gift


class Lighting(gift.Perceiver):
    name = "lighting"

    def perceive(self, clip: Any, models: None) -> Iterator[gift.Evidence]:
        """`models` is whatever a `load` method returns; this perceiver needs none."""
        if levels := [picture.mean() / 255 for _, picture in clip.pictures()]:
            label = "dim" if np.median(levels) < 0.25 else "bright"
            yield gift.Evidence(
                clip.ref.start, clip.ref.end, modality="scene", cue="lighting", label=label, origin="lighting@1"
            )
