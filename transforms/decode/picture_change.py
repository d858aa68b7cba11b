"""How far two small pictures differ: in their pixels, in their colours, and in what motion does not explain."""

import cv2
import numpy as np

BLANK = 0.25  # A picture with less detail shows nothing.

_BORDER_GREYS = 2  # A pixel this near the corner's grey, out of 255, may be part of a border.
_FILLED = 0.35  # Of the fullest row or column.
_FEWEST_LINES = 8
_SIDE, _BLOCKS = 48, 6  # Pictures are compared as squares, with this many pixels and blocks a side.
_NOISE = 0.3  # Variance of a pixel.
_TEXTURED = 3.0  # A block with this variance has half a vote.
_OTHER_COLOUR = 12  # Between blank pictures, out of 255.
_FLOW_REACH, _LONGEST_PAN = 3, _SIDE * 0.4  # Pixels.
_BRIGHTNESS, _LEVELS = 96, 8
_GRID = np.dstack(np.meshgrid(*[np.arange(_SIDE, dtype=np.float32)] * 2))


def distance(first: np.ndarray, second: np.ndarray) -> float:
    """Mean change of a pixel, out of 255."""
    return cv2.norm(first, second, cv2.NORM_L1) / first.size


def detail(picture: np.ndarray) -> float:
    """Mean difference between neighbouring pixels."""
    return (distance(picture[1:], picture[:-1]) + distance(picture[:, 1:], picture[:, :-1])) / 2


def colour_change(first: np.ndarray, second: np.ndarray) -> float:
    """The share of the picture that has other colours, wherever they lie."""
    return float(1 - np.minimum(*map(_colour_shares, _without_borders(first, second))).sum())


def mismatch(first: np.ndarray, second: np.ndarray) -> float:
    """How much of the picture neither motion nor a change of light explains. Unrelated pictures give 0.6 to 0.9."""
    if max(detail(first), detail(second)) < BLANK:
        return float(distance(first, second) > _OTHER_COLOUR)
    before, after = (_square(cv2.cvtColor(part, cv2.COLOR_BGR2GRAY)) for part in _without_borders(first, second))
    unexplained = [_unlike_blocks(before, after), _unlike_after_flow(before, after)]
    (across, down), _ = cv2.phaseCorrelate(before.astype(np.float32), after.astype(np.float32))
    if _FLOW_REACH < max(abs(across), abs(down)) < _LONGEST_PAN:
        unexplained.append(_unlike_after_flow(_part_kept(before, across, down), _part_kept(after, -across, -down)))
    return min(unexplained)


def _without_borders(*pictures: np.ndarray) -> list[np.ndarray]:
    """Cropped alike, to the rows and columns in which they show something."""
    greys = np.stack([cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY) for picture in pictures]).astype(int)
    shown = (np.abs(greys - greys[0, 0, 0]) > _BORDER_GREYS).any(0)
    columns = _mostly_filled(shown.sum(0))
    rows = _mostly_filled(shown[:, columns].sum(1))
    return [picture[rows, columns] for picture in pictures]


def _mostly_filled(counts: np.ndarray) -> slice:
    """A caption that reaches into a border fills little of it."""
    filled = np.flatnonzero(counts >= counts.max() * _FILLED)
    return slice(filled[0], filled[-1] + 1) if len(filled) >= _FEWEST_LINES else slice(None)


def _colour_shares(picture: np.ndarray) -> np.ndarray:
    """At one brightness, so that dark shots differ too."""
    lit = cv2.convertScaleAbs(picture, alpha=_BRIGHTNESS / max(float(picture.mean()), 1))
    counts = cv2.calcHist([lit], [0, 1, 2], None, [_LEVELS] * 3, [0, 256] * 3).ravel()
    return counts / counts.sum()


def _square(grey: np.ndarray) -> np.ndarray:
    return cv2.resize(grey, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)


def _part_kept(square: np.ndarray, across: float, down: float) -> np.ndarray:
    """What stays in view when it is shifted so."""
    rows, columns = (slice(max(0, -round(shift)), _SIDE - max(0, round(shift))) for shift in (down, across))
    return _square(square[rows, columns])


def _unlike_after_flow(before: np.ndarray, after: np.ndarray) -> float:
    optical_flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    optical_flow.setFinestScale(1)
    flow = optical_flow.calc(cv2.equalizeHist(before), cv2.equalizeHist(after), None)
    source = _GRID + flow
    moved_back = cv2.remap(after, source[..., 0], source[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return _unlike_blocks(before, moved_back)


def _unlike_blocks(first: np.ndarray, second: np.ndarray) -> float:
    """One less the blocks' correlation. Each block with texture has one vote, so a bright caption has few."""
    one, other = _centred_blocks(first), _centred_blocks(second)
    variance, other_variance = one.var(1), other.var(1)
    correlation = ((one * other).mean(1) + _NOISE) / np.sqrt((variance + _NOISE) * (other_variance + _NOISE))
    texture = np.maximum(variance, other_variance)
    votes = texture / (texture + _TEXTURED)
    return float((votes * (1 - correlation.clip(0, 1))).sum() / max(votes.sum(), 1))


def _centred_blocks(square: np.ndarray) -> np.ndarray:
    side = _SIDE // _BLOCKS
    blocks = square.reshape(_BLOCKS, side, _BLOCKS, side).swapaxes(1, 2).reshape(_BLOCKS**2, -1).astype(np.float32)
    return blocks - blocks.mean(1, keepdims=True)
