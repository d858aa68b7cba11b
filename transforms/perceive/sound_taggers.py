"""Models that give each sound event's confidence in a stretch of sound."""

import json
import re
from collections.abc import Callable

import numpy as np

from gift.runtime.pretrained import load_preprocessor, load_pretrained, to_model
from gift.schemas.types import SAMPLE_RATE
from gift.transforms.networks.catalogue import locate
from gift.transforms.networks.whisper import Whisper
from gift.transforms.wording.terms import EVENTS

Tagger = Callable[[np.ndarray], dict[str, float]]
_DOUBT = 0.02  # Where all captions together are this unlikely, Whisper has not recognised the sound.


def load_tagger(name: str) -> Tagger:
    architectures = json.loads((locate(name) / "config.json").read_text()).get("architectures", [])
    return _audioset_tagger(name) if "Classification" in "".join(architectures) else _caption_tagger(name)


def _caption_tagger(name: str) -> Tagger:
    whisper = Whisper(name)

    def tag(samples: np.ndarray) -> dict[str, float]:
        captions = whisper.captions(whisper.encode(samples))
        total = sum(probability for _, probability in captions) + _DOUBT
        return {
            event: sum(probability for text, probability in captions if re.search(spelling, text.lower())) / total
            for event, spelling in EVENTS.items()
        }

    return tag


def _audioset_tagger(name: str) -> Tagger:
    model = load_pretrained("AutoModelForAudioClassification", name)
    extractor = load_preprocessor("AutoFeatureExtractor", name)
    classes = {
        event: [at for at, label in model.config.id2label.items() if re.search(spelling, label.lower())]
        for event, spelling in EVENTS.items()
    }

    def tag(samples: np.ndarray) -> dict[str, float]:
        inputs = to_model(extractor(samples, sampling_rate=SAMPLE_RATE, return_tensors="pt"), model)
        scores = model(**inputs).logits[0].float().sigmoid().tolist()
        return {event: max((scores[at] for at in members), default=0.0) for event, members in classes.items()}

    return tag
