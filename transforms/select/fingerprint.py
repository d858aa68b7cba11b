"""The fingerprint stage: a few bits for each moment of a clip, which a copy shares however it was cut or encoded."""

from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.lib.stride_tricks import sliding_window_view

from gift.transforms.clip import ClipView
from gift.transforms.engine.stage import Stage
from gift.transforms.select.features import MOMENTS_A_SECOND, picture_rows, sound_rows, strength

_KEY_BITS = 32
_MOTION_KEY_BITS = 16
_WEAK_BITS = 2
_LEAST_BITS_SET = 4  # A plainer key would gather unrelated clips.
_PEAK_REACH = 2  # In moments, on either side.


class Landmark(NamedTuple):
    """A hash that a copy is likely to have bit for bit, so that it can be looked up."""

    key: str
    moment: int


class Hashes(Struct, frozen=True):
    """Packed signs of the rows of `features`. A still, in which nothing is heard and nothing moves, has one moment."""

    moments: int
    sound: bytes
    motion: bytes
    look: bytes
    landmarks: list[Landmark]

    @property
    def is_still(self) -> bool:
        return not any(self.sound) and not any(self.motion)

    def bits(self, signs: bytes) -> np.ndarray:
        """[moments, bits] of one of the three."""
        return np.unpackbits(np.frombuffer(signs, np.uint8).reshape(self.moments, -1), axis=1)


class Fingerprint(Stage):
    name = "fingerprint"
    needs = ("timeline", "frames", "miniatures", "audio")
    thread_safe = True
    stays_on_cpu = True

    def run(self, clip: ClipView, models: None) -> Hashes:
        moments = max(1, round(clip.ref.seconds * MOMENTS_A_SECOND))
        return hashes_of(sound_rows(clip.samples, moments), *picture_rows(clip, moments))


def hashes_of(sound: np.ndarray, motion: np.ndarray, look: np.ndarray) -> Hashes:
    if sound.any() or motion.any():
        # Coarse motion outlasts re-encoding, but is too common to be a key without the look.
        seen = np.hstack([motion[:, :_MOTION_KEY_BITS], look[:, : _KEY_BITS - _MOTION_KEY_BITS]])
        landmarks = _landmarks("sound", sound, _KEY_BITS) + _landmarks("motion", seen, _MOTION_KEY_BITS)
    else:
        middle = [len(look) // 2]
        sound, motion, look = sound[middle], motion[middle], look[middle]
        landmarks = _still_landmarks(look[0] > 0)
    return Hashes(len(sound), _signs(sound), _signs(motion), _signs(look), landmarks)


def _landmarks(sense: str, rows: np.ndarray, changing_bits: int) -> list[Landmark]:
    """At the peaks of change, which a copy finds too. The weakest bits may flip there, so they are tried both ways."""
    changes = rows[:, :changing_bits]
    moments = {}
    for peak in _peaks(strength(changes)):
        bits = rows[peak] > 0
        if _is_varied(bits):
            moments[_key(sense, bits)] = peak
            for weak in np.argsort(np.abs(changes[peak]))[:_WEAK_BITS]:
                moments[_key(sense, bits ^ (np.arange(_KEY_BITS) == weak))] = peak
    return [Landmark(key, moment) for key, moment in moments.items()]


def _still_landmarks(bits: np.ndarray) -> list[Landmark]:
    """The bits are dealt into keys in two ways, so that a few flipped ones leave some key whole."""
    parts = [*bits.reshape(-1, _KEY_BITS), *bits.reshape(_KEY_BITS, -1).T]
    return [Landmark(_key(f"look{at}", part), 0) for at, part in enumerate(parts) if _is_varied(part)]


def _peaks(values: np.ndarray) -> list[int]:
    around = sliding_window_view(np.pad(values, _PEAK_REACH), 2 * _PEAK_REACH + 1)
    return np.flatnonzero((values > 0) & (values == around.max(axis=1))).tolist()


def _is_varied(bits: np.ndarray) -> bool:
    return _LEAST_BITS_SET <= bits.sum() <= _KEY_BITS - _LEAST_BITS_SET


def _key(sense: str, bits: np.ndarray) -> str:
    return f"{sense} {_signs(bits).hex()}"


def _signs(rows: np.ndarray) -> bytes:
    return np.packbits(rows > 0).tobytes()
