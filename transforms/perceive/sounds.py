"""Sound evidence: laughter, applause, crying, shouting, music and other events, in the gaps between words."""

import itertools
import math
from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from gift.schemas.cues import Cue
from gift.schemas.types import SAMPLE_RATE, Evidence, Span
from gift.transforms.clip import ClipView
from gift.transforms.engine.backends import ONNX_INT8
from gift.transforms.engine.stage import Memory
from gift.transforms.networks.catalogue import revision
from gift.transforms.perceive.perceiver import PerceiverStage
from gift.transforms.perceive.power import power_by_step
from gift.transforms.perceive.sound_taggers import Tagger, load_tagger
from gift.transforms.settings import SoundSettings

_AUDIBLE_DBFS = -42
_STEPS_A_SECOND = 10
# Seconds.
_LONGEST_WINDOW, _LEAST_AUDIBLE = 8.0, 1.0
_SURELY_SPEECH = 1
_SAME_EVENT_GAP = 0.3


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
        origin = revision(self.settings.model)
        events: list[Evidence] = []
        for window in _windows(clip):
            label, confidence = max(models(clip.sound_of(window)).items(), key=lambda tag: tag[1])
            if confidence < self.settings.threshold:
                continue
            if events and events[-1].label == label and window.start - events[-1].end < _SAME_EVENT_GAP:
                events[-1] = replace(events[-1], end=window.end)
                continue
            event = Evidence(window.start, window.end, modality="sound", cue=Cue.EVENT, label=label, origin=origin)
            events.append(replace(event, confidence=round(confidence, 3)))
        return events


def _windows(clip: ClipView) -> Iterator[Span]:
    """Audible stretches without speech, trimmed to where the sound is."""
    if not len(clip.samples):
        return
    for gap in _gaps_in_speech(clip):
        edges = np.linspace(gap.start, gap.end, math.ceil(gap.seconds / _LONGEST_WINDOW) + 1).tolist()
        for start, end in itertools.pairwise(edges):
            power = power_by_step(clip.sound_of(Span(start, end)), SAMPLE_RATE // _STEPS_A_SECOND)
            audible = np.flatnonzero(power > 10 ** (_AUDIBLE_DBFS / 10)).tolist()
            if len(audible) >= _LEAST_AUDIBLE * _STEPS_A_SECOND:
                yield Span(start + audible[0] / _STEPS_A_SECOND, start + (audible[-1] + 1) / _STEPS_A_SECOND)


def _gaps_in_speech(clip: ClipView) -> Iterator[Span]:
    # Laughter sets off the voice detector briefly; a longer stretch is speech even if no words were made out.
    voiced = [span for span in clip.transcript.speech if span.seconds > _SURELY_SPEECH]
    talk = sorted([*clip.transcript.utterances, *voiced], key=lambda span: span.start)
    start = clip.ref.start
    for span in [*talk, Span(clip.ref.end, clip.ref.end)]:
        if span.start > start:
            yield Span(start, span.start)
        start = max(start, span.end)
