"""A person's head through one shot, as arrays."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from gift.schemas.types import PREVIEW_RATE, Span
from gift.transforms.perceive.head_series import HeadSeries

FRAME_SECONDS = 1 / PREVIEW_RATE


@dataclass(eq=False)
class Head:
    """`person` is None for a face that is nobody's, such as one of a crowd."""

    series: HeadSeries
    person: str | None
    shot: int

    def __post_init__(self) -> None:
        self.times = np.array(self.series.times)
        self.size = float(np.median(self.series.size))
        self.span = Span(self.series.times[0], self.series.times[-1] + FRAME_SECONDS)

    def span_of(self, frames: slice) -> Span:
        return Span(float(self.times[frames.start]), float(self.times[frames.stop - 1]) + FRAME_SECONDS)


def runs(flags: np.ndarray) -> Iterator[slice]:
    return (frames for (frames,) in ndimage.find_objects(ndimage.label(flags)[0]))


def filled(values: list[float] | np.ndarray, most_frames: int) -> np.ndarray:
    """Interpolates over NaN, within `most_frames` of a known value."""
    is_known = np.isfinite(values)
    if not is_known.any():
        return np.array(values)
    frames = np.arange(len(values))
    is_near = ndimage.maximum_filter1d(is_known, 2 * most_frames + 1)
    return np.where(is_near, np.interp(frames, frames[is_known], np.array(values)[is_known]), np.nan)
