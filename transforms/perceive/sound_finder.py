"""Finds a clip's sound events: by gift's detector, and by a tagger where that leaves something unexplained."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gift.schemas.labels import SoundEvent
from gift.schemas.types import Timed
from gift.transforms.networks.catalogue import locate, revision
from gift.transforms.perceive.sound_detector import CARD, ONE_VOICE, Detection, SoundDetector
from gift.transforms.perceive.sound_taggers import load_tagger
from gift.transforms.perceive.sound_windows import sound_of
from gift.transforms.perceive.steady_tones import is_steady_tone
from gift.transforms.settings import SoundSettings

# Where the detector has not found one of these, a tagger's word is not taken for it. Whisper takes a hum for music.
_BEST_DETECTED = (*ONE_VOICE, SoundEvent.AUDIENCE_LAUGHTER, SoundEvent.MUSIC)


def is_detector(name: str) -> bool:
    """Known without fetching anything."""
    return name.startswith("builtin:") or (Path(name) / CARD).exists()


def tagger_name(settings: SoundSettings) -> str | None:
    return settings.second_model if is_detector(settings.model) else settings.model


class SoundFinder:
    def __init__(self, settings: SoundSettings) -> None:
        self._settings = settings
        self._detector = SoundDetector.load(locate(settings.model)) if is_detector(settings.model) else None
        self._tagger = (load_tagger(name), revision(name)) if (name := tagger_name(settings)) else None

    def __call__(self, samples: np.ndarray, states: np.ndarray, talk: Sequence[Timed]) -> list[tuple[Detection, str]]:
        """Each event with its origin, in time order. Only the detector reads `states`."""
        detected = self._detector(states, self._settings.threshold) if self._detector else []
        # The detector was fitted on no pure tone, and takes one for a wail or for music.
        changing = [detection for detection in detected if not is_steady_tone(sound_of(samples, detection))]
        found = [(detection, revision(self._settings.model)) for detection in changing]
        if self._tagger:
            tagger, origin = self._tagger
            for tag in tagger(samples, [*talk, *detected], self._settings.threshold):
                is_known = any(known.event == tag.event and known.overlap(tag) > 0 for known in detected)
                if not is_known and not (self._detector and tag.event in _BEST_DETECTED):
                    found.append((tag, origin))
        return sorted(found, key=lambda item: item[0].start)
