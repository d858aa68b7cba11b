"""How well a face's mouth fits a piece of speech: whether it moves, and whether in step with the sound.

Evidence is a log-likelihood ratio for "this face says it", so that pieces add up.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d

from gift.schemas.types import Timed
from gift.transforms.diarise.bands import STEPS_A_SECOND
from gift.transforms.elements import FaceSeries

# Seconds by which a source's sound may lag its picture, and how likely each is before any evidence.
OFFSETS = np.arange(-5, 6) * 0.04
_OFFSET_PRIOR = np.exp(-0.5 * (OFFSETS / 0.06) ** 2) + 0.08
_SHARE_OF_STRAY_OFFSETS = 0.2
_CONTEXT_SECONDS = (-0.06, -0.02, 0.02, 0.06, 0.1, 0.14)  # Of the sound, around a frame. Lips move first.
_TREND_FRAMES = 9
_BEFORE, _AFTER = 0.1, 0.05  # Seconds of a piece's margins in which the mouth is at work too.
_FEWEST_FRAMES, _ENOUGH_FRAMES = 4, 14
_MOST_DEVIATIONS = 2.5
_INDEPENDENCE = 0.4  # The measures and the frames repeat one another.
# Halfway, in ratio, between a listener's movement and a talker's.
_OPENING_AT_EVEN_ODDS, _JAW_AT_EVEN_ODDS = 0.0065, 0.0024
_MOVEMENT_SLOPE = 2.5
_IF_STILL, _IF_MOVING = -4.0, 1.2  # Listeners laugh and chew, but nobody talks with a still mouth.
_PLAIN_FACE_PIXELS, _PIXELS_FOR_LIPS = 50, 90  # In a smaller face, movement says less; and so does its timing.


class LipPredictor(NamedTuple):
    """From the sound's bands to each measure of the mouth, with the correlation that a true speaker reaches."""

    weights: np.ndarray
    correlations: np.ndarray


class Fit(NamedTuple):
    piece: int
    movement: float
    synchrony: np.ndarray  # For each of OFFSETS.


def mouth_measures(series: FaceSeries) -> np.ndarray:
    """[frames, measures], with NaN where one failed."""
    levels = np.column_stack([series.mouth_open, series.mouth_width, series.jaw_drop])
    return np.column_stack([_detrended(levels), np.diff(series.mouth_open, prepend=np.nan)])


def sound_measures(levels: np.ndarray, times: np.ndarray) -> np.ndarray:
    """[frames, measures], for times from the start of `levels`."""
    clock = np.arange(len(levels)) / STEPS_A_SECOND
    columns = [np.interp(times + shift, clock, band) for shift in _CONTEXT_SECONDS for band in levels.T]
    return _detrended(np.column_stack(columns))


def frames_during(times: np.ndarray, piece: Timed) -> np.ndarray:
    return (times > piece.start - _BEFORE) & (times < piece.end + _AFTER)


def standardised(measures: np.ndarray) -> np.ndarray:
    known = np.nan_to_num(measures)
    spread = np.sqrt(np.square(known).sum(0) / np.maximum(np.isfinite(measures).sum(0), 1))
    return np.clip(known / (spread + 1e-9), -_MOST_DEVIATIONS, _MOST_DEVIATIONS)


def movement(mouth: np.ndarray) -> float:
    """Above 0, a mouth moves more as a talker's does than as a listener's."""
    opening, jaw = (np.abs(column[np.isfinite(column)]) for column in mouth.T[[0, 2]])
    ratios = []
    if len(opening) >= max(_FEWEST_FRAMES, len(mouth) / 2):
        ratios.append(opening.mean() / _OPENING_AT_EVEN_ODDS)
    if len(jaw) >= _FEWEST_FRAMES:
        ratios.append(np.median(jaw) / _JAW_AT_EVEN_ODDS)
    return float(np.log(np.add(ratios, 1e-3)).mean()) if ratios else 0.0


def fits(
    series: FaceSeries, face_pixels: int, pieces: Sequence[Timed], levels: np.ndarray, start: float, model: LipPredictor
) -> Iterator[Fit]:
    """For each piece during which the face is seen. `levels` are the sound's bands from `start`."""
    times, mouth = np.array(series.times), mouth_measures(series)
    is_fresh = np.isfinite(series.jaw_drop)  # A frame that stays on screen shows no stillness of the mouth.
    expected = [sound_measures(levels, times - start + offset) @ model.weights for offset in OFFSETS]
    reachable = model.correlations * min(1, face_pixels / _PIXELS_FOR_LIPS)
    for at, piece in enumerate(pieces):
        during = frames_during(times, piece) & is_fresh
        if during.sum() < _FEWEST_FRAMES:
            continue
        moves = float(np.clip(_MOVEMENT_SLOPE * movement(mouth[during]), _IF_STILL, _IF_MOVING))
        clarity = min(1, during.sum() / _ENOUGH_FRAMES) * min(1, face_pixels / _PLAIN_FACE_PIXELS)
        seen, counts = standardised(mouth[during]), np.isfinite(mouth[during]).sum(0)
        products = np.array([(standardised(guess[during]) * seen).sum(0) for guess in expected])
        synchrony = _INDEPENDENCE * (products - counts * reachable / 2) @ reachable
        yield Fit(at, moves * float(clarity), synchrony)


def synchronies(found: Sequence[Fit]) -> list[float]:
    """Each fit's, given what the others say of the offset between sound and picture."""
    if not found:
        return []
    by_offset = np.array([fit.synchrony for fit in found])
    votes = np.logaddexp(0, by_offset)  # Each face may or may not be the speaker.
    others = votes.sum(0) - votes
    likely = _OFFSET_PRIOR * np.exp(others - others.max(1, keepdims=True))
    weights = (1 - _SHARE_OF_STRAY_OFFSETS) * likely / likely.sum(1, keepdims=True)
    weights += _SHARE_OF_STRAY_OFFSETS * _OFFSET_PRIOR / _OFFSET_PRIOR.sum()
    return np.log((weights * np.exp(by_offset)).sum(1)).tolist()


def _detrended(measures: np.ndarray) -> np.ndarray:
    def smoothed(values: np.ndarray) -> np.ndarray:
        return uniform_filter1d(values, _TREND_FRAMES, axis=0, mode="nearest")

    return measures - smoothed(np.nan_to_num(measures)) / np.maximum(smoothed(np.isfinite(measures) * 1.0), 1e-6)
