"""The settings that linking and attribution go by."""

from typing import NamedTuple


class Thresholds(NamedTuple):
    leniency: float
    speaker_distance: float
    confidence: float
