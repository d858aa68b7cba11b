"""Composed clips: a sound alone, between two lines, or under speech."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace
from scipy import signal

from fitting import sound_synthesis as synthesis
from fitting.sound_recordings import Mark, Recording, bursts, footage, lines, sounding
from gift.schemas.labels import SoundEvent
from gift.schemas.types import SAMPLE_RATE, Span

_LINE_LEVEL = 0.05  # A root mean square.
_FADE_SAMPLES = 320
_LONGEST_LINE, _SHORTEST_CROWD, _MADE_UP_CROWD = 4.0, 0.8, 1.8  # Seconds.
_BACKGROUNDS = (SoundEvent.RUNNING_WATER, SoundEvent.MUSIC, SoundEvent.RUNNING_WATER, SoundEvent.APPLAUSE)
_CLIPS_A_BACKGROUND = 10
_BURST_SHARES = {
    SoundEvent.LAUGHTER: 0.32,
    SoundEvent.CRYING: 0.26,
    SoundEvent.SIGHING: 0.12,
    SoundEvent.GASPING: 0.07,
    None: 0.23,
}

Layer = tuple[Recording, float, float]  # With its start, and its level in decibels above a line's.


def mixed(layers: Sequence[Layer]) -> Recording:
    samples = np.zeros(max(int(start * SAMPLE_RATE) + len(part.samples) for part, start, _ in layers), np.float32)
    marks = []
    for part, start, decibels in layers:
        first, steps = int(start * SAMPLE_RATE), np.arange(len(part.samples))
        fade = np.minimum(1, np.minimum(steps, steps[::-1]) / _FADE_SAMPLES)
        gain = _LINE_LEVEL * 10 ** (decibels / 20) / part.cut(sounding(part.samples)).samples.std()
        samples[first : first + len(steps)] += part.samples * fade * gain
        marks += [replace(mark, start=mark.start + start, end=mark.end + start) for mark in part.marks]
    return Recording("+".join(part.name for part, _, _ in layers), layers[0][0].fold, samples, marks)


def between(sound: Recording, first: Recording, second: Recording, decibels: float) -> Recording:
    first, sound, second = trimmed(first), trimmed(sound), trimmed(second)
    return mixed([(first, 0, 0), (sound, first.seconds, decibels), (second, first.seconds + sound.seconds, 0)])


def under(sound: Recording, first: Recording, second: Recording, decibels: float) -> Recording:
    """The sound is in the middle of the first line, or runs on under the second."""
    first, sound, second = trimmed(first), trimmed(sound), trimmed(second)
    start = max(0.2, (first.seconds - sound.seconds) / 2)
    return mixed([(first, 0, 0), (sound, start, decibels), (second, first.seconds, 0)])


def trimmed(recording: Recording) -> Recording:
    span = sounding(recording.samples)
    return recording.cut(Span(max(0, span.start - 0.1), min(span.end + 0.1, span.start + _LONGEST_LINE)))


def passages(event: str, fold: int) -> list[Recording]:
    """Each stretch of the fold's footage in which the event is surely heard."""
    return [
        recording.cut(mark)
        for recording in footage()
        for mark in recording.marks
        if recording.fold == fold and mark.sure and mark.event == event and mark.seconds >= _SHORTEST_CROWD
    ]


class Composer:
    """Random clips from one fold's people and recordings."""

    def __init__(self, fold: int) -> None:
        self._fold, self._random = fold, np.random.default_rng(fold)
        own = [burst for burst in bursts() if burst.fold == fold]
        self._bursts = {event: [burst for burst in own if event and burst.has(event)] for event in _BURST_SHARES}
        self._bursts[None] = [burst for burst in own if not any(mark.sure for mark in burst.marks)]
        self._acted = [line for line in lines() if line.fold == fold]
        talk = [clip for clip in footage() if clip.fold == fold and clip.name.startswith(("talk", "mustard"))]
        self._talk = [clip for clip in talk for _ in range(1 + int(clip.seconds // 10))]

    def clips(self, count: int) -> Iterator[Recording]:
        kinds = [self._bursts_alone, self._bursts_and_speech, self._bursts_and_speech, self._crowd_and_speech]
        for number in range(count):
            yield self._with_background(kinds[number % len(kinds)]())
        for number in range(count // _CLIPS_A_BACKGROUND):
            yield self._background_alone(_BACKGROUNDS[number % len(_BACKGROUNDS)])

    def laughs_and_cries_under_speech(self, times_each: int) -> Iterator[Recording]:
        """These are the hardest to find, and to tell apart."""
        for burst in times_each * [*self._bursts[SoundEvent.LAUGHTER], *self._bursts[SoundEvent.CRYING]]:
            clip = under(self._sped(burst), self._line(), self._line(), self._random.uniform(-4, 3))
            yield clip.cut(Span(0, min(clip.seconds, _LONGEST_LINE)))

    def _background_alone(self, event: str) -> Recording:
        return mixed([(self._lasting(event, self._random.uniform(1.5, 4)), 0, 0)])

    def _bursts_alone(self) -> Recording:
        return mixed([(self._burst(), self._random.uniform(0, 0.5), 0)])

    def _bursts_and_speech(self) -> Recording:
        layers, end = [], 0.0
        for _ in range(2):
            line, burst = self._line(), trimmed(self._burst())
            is_under = self._random.random() < 0.55
            start = end + (self._random.uniform(0, max(0, line.seconds - 0.7)) if is_under else line.seconds)
            layers += [(line, end, self._random.uniform(-3, 3)), (burst, start, self._random.uniform(-8, 4))]
            end = max(end + line.seconds, start + burst.seconds) + self._random.uniform(0, 0.3)
        return mixed(layers)

    def _crowd_and_speech(self) -> Recording:
        draw = self._random.random()
        if draw < 0.55:
            crowd = self._sped(self._one_of(passages(SoundEvent.AUDIENCE_LAUGHTER, self._fold)))
        elif draw < 0.75:
            crowd = self._many_laughing()
        else:
            crowd = self._lasting(SoundEvent.APPLAUSE, self._random.uniform(1.5, 3.9))
        place = under if self._random.random() < 0.65 else between
        return place(crowd, self._line(), self._line(), self._random.uniform(-14, 3))

    def _many_laughing(self) -> Recording:
        """So that an audience is known by its many voices, and not by one show's sound."""
        laughs = [self._one_of(self._bursts[SoundEvent.LAUGHTER]) for _ in range(self._random.integers(12, 30))]
        layers = [(trimmed(self._sped(one)), self._random.uniform(0, 0.6), self._random.normal(0, 3)) for one in laughs]
        samples = synthesis.in_a_room(mixed(layers).samples, self._random, wetness=0.3)
        crowd = Recording("made up", self._fold, samples, [Mark(0, _MADE_UP_CROWD, SoundEvent.AUDIENCE_LAUGHTER)])
        return crowd.cut(Span(0, _MADE_UP_CROWD))

    def _with_background(self, clip: Recording) -> Recording:
        layers, draw = [(clip, 0.0, 0.0)], self._random.random()
        if draw < 0.2:
            layers.append((self._lasting(SoundEvent.MUSIC, clip.seconds), 0, self._random.uniform(-16, 0)))
        elif draw < 0.65:
            hiss = self._lasting(SoundEvent.RUNNING_WATER, clip.seconds)
            layers.append((hiss._replace(marks=[]), 0, self._random.uniform(-35, -6)))
        clip = mixed(layers)
        if self._random.random() < 0.5:
            return clip._replace(samples=synthesis.in_a_room(clip.samples, self._random).astype(np.float32))
        return clip

    def _lasting(self, event: str, seconds: float) -> Recording:
        """Real or made up, evenly."""
        real = [passage for passage in passages(event, self._fold) if passage.seconds > seconds]
        if real and self._random.random() < 0.5:
            return self._sped(self._excerpt(self._one_of(real), seconds))
        make = {SoundEvent.MUSIC: synthesis.music, SoundEvent.APPLAUSE: synthesis.applause}.get(event, synthesis.noise)
        return Recording("made up", self._fold, make(seconds, self._random), [Mark(0, seconds, event)])

    def _burst(self) -> Recording:
        event = self._random.choice(list(_BURST_SHARES), p=list(_BURST_SHARES.values()))
        return self._sped(self._one_of(self._bursts[event]))

    def _line(self) -> Recording:
        if self._random.random() < 0.65:
            return trimmed(self._one_of(self._acted))
        return self._excerpt(self._one_of(self._talk), self._random.uniform(2, 3))

    def _excerpt(self, recording: Recording, seconds: float) -> Recording:
        start = self._random.uniform(0, max(0, recording.seconds - seconds))
        return recording.cut(Span(start, start + seconds))

    def _sped(self, recording: Recording) -> Recording:
        """A little slower and lower, or faster and higher, so that it passes for another voice."""
        twentieths = int(self._random.integers(17, 24))
        stretch = twentieths / 20
        marks = [replace(mark, start=mark.start * stretch, end=mark.end * stretch) for mark in recording.marks]
        return recording._replace(samples=signal.resample_poly(recording.samples, twentieths, 20), marks=marks)

    def _one_of(self, recordings: Sequence[Recording]) -> Recording:
        return recordings[self._random.integers(len(recordings))]
