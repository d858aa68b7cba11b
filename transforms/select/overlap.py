"""Which moments of a clip are also in another, once the two are lined up."""

import math
from typing import NamedTuple

import numpy as np

from gift.transforms.select.fingerprint import Hashes

# The shares of bits that may differ. benchmarks/near_copies.py measures them.
_SOUND_ERRORS = 0.2
_MOTION_ERRORS = 0.2
_LOOK_ERRORS = 0.25
_STILL_ERRORS = 0.06
_RUN = 35  # So many moments must agree in a row, not counting those with nothing to go by.
_RUN_IN_SHORT_CLIPS = 0.8  # Of the longer one.


class _Bits(NamedTuple):
    """[moments, bits] each."""

    sound: np.ndarray
    motion: np.ndarray
    look: np.ndarray


def shared_moments(own: Hashes, other: Hashes, offset: int) -> np.ndarray:
    """A flag for each of `own`'s moments. Its first lies at `offset` in `other`.

    Sound decides where both have it, and motion where they do not. The look only confirms, as two takes share it.
    """
    if own.is_still or other.is_still:
        return np.full(own.moments, own.is_still and other.is_still and _are_one_picture(own, other))
    shared = np.zeros(own.moments, bool)
    first, last = max(0, -offset), min(own.moments, other.moments - offset)
    ours, theirs = _bits(own, first, last), _bits(other, first + offset, last + offset)
    run = min(_RUN, math.ceil(_RUN_IN_SHORT_CLIPS * max(own.moments, other.moments)))
    compared, errors = _errors(ours.sound, theirs.sound)
    limit = _SOUND_ERRORS
    if len(compared) < run:
        compared, errors = _errors(ours.motion, theirs.motion)
        limit = _MOTION_ERRORS
    if len(compared) < run:
        return shared
    agrees = _running_mean(errors, run) <= limit
    if any(own.look) and any(other.look):
        agrees &= _running_mean((ours.look != theirs.look).mean(axis=1)[compared], run) <= _LOOK_ERRORS
    for start in np.flatnonzero(agrees):
        shared[first + compared[start] : first + compared[start + run - 1] + 1] = True
    return shared


def copied_share(own: Hashes, shared: np.ndarray) -> float:
    """Of the moments in which something is heard or moves."""
    bits = _bits(own, 0, own.moments)
    eventful = bits.sound.any(axis=1) | bits.motion.any(axis=1) | own.is_still
    return float(shared[eventful].mean())


def _are_one_picture(own: Hashes, other: Hashes) -> bool:
    compared, errors = _errors(_bits(own, 0, 1).look, _bits(other, 0, 1).look)
    return len(compared) > 0 and errors[0] <= _STILL_ERRORS


def _bits(hashes: Hashes, first: int, last: int) -> _Bits:
    def unpacked(signs: bytes) -> np.ndarray:
        return np.unpackbits(np.frombuffer(signs, np.uint8).reshape(hashes.moments, -1)[first:last], axis=1)

    return _Bits(unpacked(hashes.sound), unpacked(hashes.motion), unpacked(hashes.look))


def _errors(ours: np.ndarray, theirs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The moments at which neither is blank, and the share of the bits that differ at each."""
    compared = np.flatnonzero(ours.any(axis=1) & theirs.any(axis=1))
    return compared, (ours[compared] != theirs[compared]).mean(axis=1)


def _running_mean(values: np.ndarray, length: int) -> np.ndarray:
    return np.convolve(values, np.full(length, 1 / length), mode="valid")
