"""Models from the hub that name the sounds in a window: Whisper by its captions, and AudioSet taggers."""

import json
import re
from collections.abc import Iterable, Sequence

import numpy as np
from msgspec.structs import replace

from gift.runtime.pretrained import load_preprocessor, load_pretrained, to_model
from gift.schemas.labels import SoundEvent
from gift.schemas.types import SAMPLE_RATE, Timed
from gift.transforms.networks.catalogue import locate
from gift.transforms.networks.whisper import Whisper
from gift.transforms.perceive.sound_detector import Detection
from gift.transforms.perceive.sound_windows import audible_windows, sound_of
from gift.transforms.wording.terms import EVENTS

_USUAL_THRESHOLD = 0.6
_DOUBT = 0.02  # Where all captions together are this unlikely, Whisper has not recognised the sound.
_SAME_EVENT_GAP_SECONDS = 0.3


class Tagger:
    hears_under_speech: bool
    # Seconds.
    longest_window: float
    least_audible: float

    def confidences(self, samples: np.ndarray) -> dict[str, float]:
        raise NotImplementedError

    def __call__(self, samples: np.ndarray, explained: Sequence[Timed], threshold: float | None) -> list[Detection]:
        """`explained` has the speech, and the sounds that are known already."""
        least = _USUAL_THRESHOLD if threshold is None else threshold
        skipped = [] if self.hears_under_speech else explained
        return _joined(
            Detection(window.start, window.end, event, confidence)
            for window in audible_windows(samples, skipped, self.longest_window, self.least_audible)
            for event, confidence in self.confidences(sound_of(samples, window)).items()
            if confidence >= least
        )


class Captioner(Tagger):
    hears_under_speech = False
    longest_window, least_audible = 8.0, 1.0

    def __init__(self, name: str) -> None:
        self._whisper = Whisper(name, shortens=False)

    def confidences(self, samples: np.ndarray) -> dict[str, float]:
        """Of the likeliest event alone."""
        captions = self._whisper.captions(self._whisper.encode([samples]))
        total = sum(probability for _, probability in captions) + _DOUBT
        shares = {
            event: sum(probability for text, probability in captions if re.search(spelling, text.lower())) / total
            for event, spelling in EVENTS.items()
        }
        event, share = max(shares.items(), key=lambda item: item[1])
        if event == SoundEvent.LAUGHTER and shares[SoundEvent.AUDIENCE_LAUGHTER] > share / 2:
            event = SoundEvent.AUDIENCE_LAUGHTER
        return {event: share}


class AudioSetTagger(Tagger):
    hears_under_speech = True
    longest_window, least_audible = 2.0, 0.2

    def __init__(self, name: str) -> None:
        self._model = load_pretrained("AutoModelForAudioClassification", name)
        self._extractor = load_preprocessor("AutoFeatureExtractor", name)
        self._classes = {
            event: [at for at, label in self._model.config.id2label.items() if re.search(spelling, label.lower())]
            for event, spelling in EVENTS.items()
        }

    def confidences(self, samples: np.ndarray) -> dict[str, float]:
        inputs = to_model(self._extractor(samples, sampling_rate=SAMPLE_RATE, return_tensors="pt"), self._model)
        scores = self._model(**inputs).logits[0].float().sigmoid().tolist()
        return {event: max(scores[at] for at in members) for event, members in self._classes.items() if members}


def load_tagger(name: str) -> Tagger:
    architectures = json.loads((locate(name) / "config.json").read_text()).get("architectures", [])
    return AudioSetTagger(name) if "Classification" in "".join(architectures) else Captioner(name)


def _joined(detections: Iterable[Detection]) -> list[Detection]:
    joined: list[Detection] = []
    latest: dict[str, int] = {}
    for detection in detections:
        at = latest.get(detection.event)
        if at is not None and detection.start - joined[at].end < _SAME_EVENT_GAP_SECONDS:
            joined[at] = replace(joined[at], end=detection.end)
        else:
            latest[detection.event] = len(joined)
            joined.append(detection)
    return joined
