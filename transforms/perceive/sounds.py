"""The sound perceiver: laughter, crying, sighs, applause, music and other events, between and under words."""

from collections.abc import Iterator

import numpy as np

from gift.schemas.cues import Cue
from gift.schemas.types import Evidence, Span
from gift.transforms.clip import ClipView
from gift.transforms.engine.backends import ONNX_INT8
from gift.transforms.engine.stage import Memory
from gift.transforms.hear.stage import Hear, heard_states
from gift.transforms.networks.catalogue import revision
from gift.transforms.perceive.perceiver import PerceiverStage
from gift.transforms.perceive.sound_detector import ONE_VOICE
from gift.transforms.perceive.sound_finder import SoundFinder, is_detector
from gift.transforms.perceive.sound_makers import makers_turn
from gift.transforms.settings import SoundSettings

# Laughter sets off the voice detector briefly; a longer stretch is speech even if no words were made out.
SURELY_SPEECH_SECONDS = 1


class Sounds(PerceiverStage):
    name = "sounds"
    backend = ONNX_INT8
    memory = Memory(models=0.3, batch=0.2)
    thread_safe = True
    settings: SoundSettings

    def __init__(self, settings: SoundSettings) -> None:
        super().__init__(settings)
        self._detects = is_detector(settings.model)
        self.needs = ("audio", "people", *([Hear.name] if self._detects else []))

    def revisions(self) -> dict[str, str]:
        second = self.settings.second_model if self._detects else None
        return {"sounds": revision(self.settings.model), **({"other sounds": revision(second)} if second else {})}

    def load(self) -> SoundFinder:
        return SoundFinder(self.settings)

    def applies_to(self, clip: ClipView) -> bool:
        return bool(clip.samples.any())

    def perceive(self, clip: ClipView, models: SoundFinder) -> Iterator[Evidence]:
        states, start = heard_states(clip) if self._detects else np.zeros(0), clip.ref.start
        for found, origin in models(clip.samples, states, _talk(clip)):
            span = Span(round(start + found.start, 3), min(round(start + found.end, 3), clip.ref.end))
            if span.seconds <= 0:
                continue
            turn = makers_turn(span, clip.scene) if self._detects and found.event in ONE_VOICE else None
            yield Evidence(
                span.start,
                span.end,
                modality="sound",
                person=turn.person if turn else None,
                speaker=turn.speaker if turn else None,
                cue=Cue.EVENT,
                label=found.event,
                confidence=round(found.confidence, 3),
                origin=origin,
            )


def _talk(clip: ClipView) -> list[Span]:
    """Timed from the clip's start."""
    transcript = clip.scene.transcript
    voiced = [span for span in transcript.speech if span.seconds > SURELY_SPEECH_SECONDS]
    return [Span(span.start - clip.ref.start, span.end - clip.ref.start) for span in (*transcript.utterances, *voiced)]
