"""Which moments of a clip are also in another, once the two are lined up."""

import math

import numpy as np

from gift.transforms.select.fingerprint import Hashes

# The shares of bits that may differ. benchmarks/near_copies.py measures them.
_ERRORS = 0.2
_LOOK_ERRORS = 0.25
_STILL_ERRORS = 0.06
_RUN = 35  # So many moments must agree in a row, not counting those with nothing to go by.
_NEARLY_ALL = 0.8


def shared_moments(own: Hashes, other: Hashes, offset: int) -> np.ndarray:
    """A flag for each of `own`'s moments. Its first lies at `offset` in `other`.

    Sound decides where both have it, and motion where they do not. The look only confirms, as two takes share it.
    """
    if own.is_still or other.is_still:
        return np.full(own.moments, own.is_still and other.is_still and _are_one_picture(own, other))
    sound = _Comparison(own.bits(own.sound), other.bits(other.sound), offset)
    motion = _Comparison(own.bits(own.motion), other.bits(other.motion), offset)
    look = _Comparison(own.bits(own.look), other.bits(other.look), offset)
    shared = np.zeros(own.moments, bool)
    # Where too little happens in either clip for a full run, nearly all that does happen must agree.
    for sense, run in [(sound, _RUN), (motion, _RUN), (sound, sound.nearly_all), (motion, motion.nearly_all)]:
        moments = sense.moments
        if len(moments) >= run:
            agrees = _running_mean(sense.errors[moments], run) <= _ERRORS
            if any(own.look) and any(other.look):
                agrees &= _running_mean(look.errors[moments], run) <= _LOOK_ERRORS
            for start in np.flatnonzero(agrees):
                shared[moments[start] : moments[start + run - 1] + 1] = True
            break
    return shared


def copied_share(own: Hashes, shared: np.ndarray) -> float:
    """Of the moments in which something is heard or moves."""
    eventful = own.bits(own.sound).any(axis=1) | own.bits(own.motion).any(axis=1) | own.is_still
    return float(shared[eventful].mean())


class _Comparison:
    """One sense of two clips, by the first one's clock."""

    def __init__(self, ours: np.ndarray, theirs: np.ndarray, offset: int) -> None:
        first, last = max(0, -offset), min(len(ours), len(theirs) - offset)
        lined_up = np.zeros_like(ours)
        lined_up[first:last] = theirs[first + offset : last + offset]
        self.errors = (ours != lined_up).mean(axis=1)
        self.moments = np.flatnonzero(ours.any(axis=1) & lined_up.any(axis=1))  # Those at which neither is blank.
        most_eventful = max(ours.any(axis=1).sum(), theirs.any(axis=1).sum())
        self.nearly_all = max(1, math.ceil(_NEARLY_ALL * most_eventful))


def _are_one_picture(own: Hashes, other: Hashes) -> bool:
    look = _Comparison(own.bits(own.look), other.bits(other.look), 0)
    return len(look.moments) > 0 and look.errors[0] <= _STILL_ERRORS


def _running_mean(values: np.ndarray, length: int) -> np.ndarray:
    return np.convolve(values, np.full(length, 1 / length), mode="valid")
