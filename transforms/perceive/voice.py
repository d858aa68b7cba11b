"""The voice perceiver: turns, pauses, prosody, emotion and arousal."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from gift.schemas.cues import Cue
from gift.schemas.labels import VoiceLabel
from gift.schemas.types import Evidence
from gift.transforms.clip import ClipView
from gift.transforms.elements import SUBTITLES, ClipRef, Perceived, Utterance
from gift.transforms.engine.backends import TORCH
from gift.transforms.engine.stage import Memory, Stage
from gift.transforms.engine.store import Store
from gift.transforms.hear.stage import heard_states
from gift.transforms.hear.states import steps_between
from gift.transforms.perceive.perceiver import MEASURED, with_distribution
from gift.transforms.perceive.prosody import Norms, Prosody, deviations, measure_prosody
from gift.transforms.perceive.turns import long_pause, spoken_lines
from gift.transforms.perceive.voice_readers import Reading, VoiceReader, load_reader, reader_revisions
from gift.transforms.settings import VoiceSettings

_SHORTEST_MEASURED_SECONDS = 1.0

Readers = dict[Cue, VoiceReader]


class _Manner(NamedTuple):
    prosody: Prosody
    readings: dict[Cue, Reading]


class _PassingClip(ClipView):
    """A source's sound need not fit in memory, so each clip's is let go once it is measured."""

    def forget(self) -> None:
        self._kept.clear()


class Voice(Stage):
    name = "voice"
    needs = ("audio", "hear", "people", "is_cut")
    whole_source = True
    backend = TORCH
    memory = Memory(models=0.6, batch=0.2)
    settings: VoiceSettings

    def revisions(self) -> dict[str, str]:
        emotion = reader_revisions("vocal emotion", self.settings.model)
        return emotion | reader_revisions("vocal arousal", self.settings.arousal_model)

    def view(self, ref: ClipRef, store: Store) -> ClipView:
        return _PassingClip(ref, store, self.needs)

    def load(self) -> Readers:
        return {
            Cue.EMOTION: load_reader(self.settings.model, self.settings.threshold),
            Cue.AROUSAL: load_reader(self.settings.arousal_model, self.settings.arousal_threshold),
        }

    def without_models(self, clip: ClipView) -> Perceived | None:
        return None if spoken_lines(clip.scene.transcript) else Perceived([])

    def run_batch(self, clips: Sequence[ClipView], models: Readers) -> list[Perceived]:
        turns, manners = {}, {}
        for clip in clips:
            turns[clip], manners[clip] = list(_turns_and_pauses(clip)), dict(self._manners(clip, models))
            if isinstance(clip, _PassingClip):
                clip.forget()
        # A span that only an annotation names repeats lines of the source's own clips.
        norms = Norms(measured for clip in clips if clip.is_cut for measured in manners[clip].items())
        return [Perceived([*turns[clip], *_judged(manners[clip], norms, models)]) for clip in clips]

    def _manners(self, clip: ClipView, readers: Readers) -> Iterator[tuple[Utterance, _Manner]]:
        transcript = clip.scene.transcript
        for line in spoken_lines(transcript):
            if line.seconds < _SHORTEST_MEASURED_SECONDS:
                continue
            samples, states = clip.sound_of(line), _states_of(clip, line)
            prosody = measure_prosody(samples, line.text, line.word_count)
            if transcript.origin == SUBTITLES:  # Their word times are estimates.
                prosody = prosody._replace(pace=math.nan)
            trusted = readers if transcript.language_of(line) in self.settings.languages else {}
            yield line, _Manner(prosody, {cue: reader.read(samples, states) for cue, reader in trusted.items()})


def _turns_and_pauses(clip: ClipView) -> Iterator[Evidence]:
    lines = spoken_lines(clip.scene.transcript)
    for previous, line in zip([None, *lines], lines, strict=False):
        yield _measured(line, Cue.TURN, VoiceLabel.SPEAKING)
        if previous and (pause := long_pause(clip, previous, line)):
            yield replace(_measured(line, Cue.PAUSE, VoiceLabel.LONG_PAUSE), start=pause.start, end=pause.end)


def _states_of(clip: ClipView, line: Utterance) -> np.ndarray:
    """Only where there is speech: a subtitle, or a word that Whisper mistimed, can run on into silence or laughter."""
    states, start = heard_states(clip), clip.ref.start
    speech = [span for span in clip.scene.transcript.speech if line.overlap(span) > 0]
    steps = [steps_between(max(line.start, span.start) - start, min(line.end, span.end) - start) for span in speech]
    return np.concatenate([states[within] for within in steps])


def _judged(manners: dict[Utterance, _Manner], norms: Norms[_Manner], readers: Readers) -> Iterator[Evidence]:
    for line, own in manners.items():
        others = norms.others(line)
        changes = deviations(own.prosody, [other.prosody for other in others])
        yield from (_measured(line, cue, label) for cue, label in changes.items())
        turn = _measured(line, Cue.TURN, VoiceLabel.SPEAKING)
        for cue, reading in own.readings.items():
            usual = [other.readings[cue] for other in others if cue in other.readings]
            if readers[cue].believes(reading, usual, set(changes.values())):
                yield with_distribution(turn, cue, reading.shares, readers[cue].origin)


def _measured(line: Utterance, cue: Cue, label: VoiceLabel) -> Evidence:
    evidence = Evidence(line.start, line.end, modality="voice", cue=cue, label=label, origin=MEASURED)
    return replace(evidence, speaker=line.speaker, person=line.person)
