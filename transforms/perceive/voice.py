"""The voice perceiver: turns, prosody and vocal emotion."""

import functools
from collections.abc import Iterator

import numpy as np

from gift.schemas.cues import Cue
from gift.schemas.labels import VoiceLabel
from gift.schemas.types import Evidence
from gift.transforms.clip import ClipView
from gift.transforms.elements import SUBTITLES
from gift.transforms.engine.backends import TORCH
from gift.transforms.engine.stage import Memory
from gift.transforms.perceive.classifiers import Classifier, classifier_revisions
from gift.transforms.perceive.perceiver import MEASURED, PerceiverStage, with_distribution
from gift.transforms.perceive.prosody import LINES_FOR_A_NORM, deviations, measure_prosody
from gift.transforms.perceive.turns import long_pause, same_voice, spoken_lines
from gift.transforms.perceive.vocal_emotion import vocal_emotion
from gift.transforms.settings import VoiceSettings

_SHORTEST_MEASURED_SECONDS = 1.0


class Voice(PerceiverStage):
    name = "voice"
    needs = ("audio", "people")
    backend = TORCH
    memory = Memory(models=0.6, batch=0.2)
    settings: VoiceSettings

    def revisions(self) -> dict[str, str]:
        return classifier_revisions("vocal emotion", self.settings.model)

    def load(self) -> Classifier[np.ndarray]:
        return Classifier(self.settings.model, "voice", self.settings.threshold)

    def applies_to(self, clip: ClipView) -> bool:
        return bool(spoken_lines(clip.scene.transcript))

    def perceive(self, clip: ClipView, models: Classifier[np.ndarray]) -> Iterator[Evidence]:
        lines = spoken_lines(clip.scene.transcript)
        prosody = {
            line: measure_prosody(clip.sound_of(line), line.text, line.word_count)
            for line in lines
            if line.seconds >= _SHORTEST_MEASURED_SECONDS
        }
        for previous, line in zip([None, *lines], lines, strict=False):
            item = functools.partial(Evidence, modality="voice", speaker=line.speaker, person=line.person)
            turn = item(line.start, line.end, cue=Cue.TURN, label=VoiceLabel.SPEAKING, origin=MEASURED)
            yield turn
            if previous and (pause := long_pause(clip, previous, line)):
                yield item(pause.start, pause.end, cue=Cue.PAUSE, label=VoiceLabel.LONG_PAUSE, origin=MEASURED)
            if line not in prosody:
                continue
            others = [prosody[other] for other in same_voice(line, lines) if other is not line and other in prosody]
            changes = deviations(prosody[line], others)
            for cue, label in changes.items():
                if cue != Cue.PACE or clip.scene.transcript.origin != SUBTITLES:  # Subtitles' word times are estimates.
                    yield item(line.start, line.end, cue=cue, label=label, origin=MEASURED)
            if clip.scene.transcript.language in self.settings.languages:
                against_norm = set(changes.values()) if len(others) >= LINES_FOR_A_NORM else None
                if shares := vocal_emotion(models, clip.sound_of(line), against_norm):
                    yield with_distribution(turn, Cue.EMOTION, shares, models.origin)
