"""Sound evidence: laughter, applause, crying, shouting, music and other events, in the gaps between words."""

import json
import math
import re
from collections.abc import Callable, Iterator

import numpy as np
from msgspec.structs import replace

from gift.runtime.pretrained import load_preprocessor, load_pretrained, to_model
from gift.schemas.types import SAMPLE_RATE, Evidence, Span
from gift.transforms.clip import ClipView
from gift.transforms.engine.backends import ONNX_INT8
from gift.transforms.engine.stage import Memory
from gift.transforms.networks.catalogue import locate, revision
from gift.transforms.networks.whisper import Whisper
from gift.transforms.perceive.perceiver import PerceiverStage
from gift.transforms.settings import SoundSettings
from gift.transforms.wording.terms import EVENTS

Tagger = Callable[[np.ndarray], dict[str, float]]
_WINDOW, _SHORTEST = 8.0, 1.0
_AUDIBLE_DBFS = -42
_DOUBT = 0.02  # Where all captions together are this unlikely, Whisper has not recognised the sound.


class Sounds(PerceiverStage):
    name = "sounds"
    needs = ("audio", "transcribe")
    backend = ONNX_INT8
    memory = Memory(models=0.3, batch=0.2)
    thread_safe = True
    settings: SoundSettings

    def revisions(self) -> dict[str, str]:
        return {"sounds": revision(self.settings.model)}

    def load(self) -> Tagger:
        return load_tagger(self.settings.model)

    def applies_to(self, clip: ClipView) -> bool:
        return any(_windows(clip))

    def perceive(self, clip: ClipView, models: Tagger) -> list[Evidence]:
        events: list[Evidence] = []
        for window in _windows(clip):
            label, confidence = max(models(clip.sound_of(window)).items(), key=lambda tag: tag[1])
            if confidence < self.settings.threshold:
                continue
            if events and events[-1].label == label and window.start - events[-1].end < 0.3:
                events[-1] = replace(events[-1], end=window.end)
                continue
            origin, rounded = revision(self.settings.model), round(confidence, 3)
            events.append(
                Evidence(
                    window.start,
                    window.end,
                    modality="sound",
                    cue="event",
                    label=label,
                    confidence=rounded,
                    origin=origin,
                )
            )
        return events


def load_tagger(name: str) -> Tagger:
    """A function from sound to each event's confidence."""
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


def _windows(clip: ClipView) -> Iterator[Span]:
    """Audible stretches without speech, trimmed to where the sound is."""
    if not len(clip.samples):
        return
    heard = clip.transcript
    # Laughter sets off the voice detector briefly; a longer stretch is speech even if no words were made out.
    talk = sorted([*heard.utterances, *(span for span in heard.speech if span.seconds > 1)], key=lambda s: s.start)
    start = clip.ref.start
    for line in [*talk, Span(clip.ref.end, clip.ref.end)]:
        pieces = math.ceil(max(0, line.start - start) / _WINDOW)
        edges = np.linspace(start, line.start, pieces + 1).tolist()
        for begins, ends in zip(edges, edges[1:], strict=False):
            samples = clip.sound_of(Span(begins, ends))
            power = np.square(samples[: len(samples) // 1600 * 1600]).reshape(-1, 1600).mean(1)
            audible = np.flatnonzero(power > 10 ** (_AUDIBLE_DBFS / 10))
            if len(audible) >= _SHORTEST * 10:
                yield Span(begins + int(audible[0]) / 10, begins + (int(audible[-1]) + 1) / 10)
        start = max(start, line.end)
