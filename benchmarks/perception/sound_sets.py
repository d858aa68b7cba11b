"""Clips with known sounds, of people and recordings that the detector was not fitted on."""

from collections.abc import Callable, Sequence

import numpy as np

from fitting import sound_synthesis
from fitting.sound_mixtures import between, passages, under
from fitting.sound_recordings import HELD_OUT, Recording, bursts, footage, lines
from gift.schemas.labels import SoundEvent
from gift.schemas.types import SAMPLE_RATE, Span

_EVERY_NTH_LINE = 4
_EXCERPT_SECONDS = 3


def alone(event: str) -> list[Recording]:
    return [burst for burst in bursts() if burst.fold == HELD_OUT and burst.has(event)]


def other_bursts() -> list[Recording]:
    return [burst for burst in bursts() if burst.fold == HELD_OUT and not any(mark.sure for mark in burst.marks)]


def speech() -> list[Recording]:
    return [line for line in lines() if line.fold == HELD_OUT]


def real(*folders: str) -> list[Recording]:
    return [clip for clip in footage() if clip.fold == HELD_OUT and clip.name.startswith(folders)]


def excerpts(event: str) -> list[Recording]:
    return [
        passage.cut(Span(start, start + _EXCERPT_SECONDS))
        for passage in passages(event, HELD_OUT)
        for start in range(0, int(passage.seconds) - _EXCERPT_SECONDS + 1, _EXCERPT_SECONDS)
    ]


def composed(sounds: Sequence[Recording], place: Callable[..., Recording], decibels: float) -> list[Recording]:
    spoken, random = speech(), np.random.default_rng(0)
    return [place(sound, *(spoken[at] for at in random.choice(len(spoken), 2)), decibels) for sound in sounds]


def nothing() -> list[Recording]:
    """Silence, hums, tones and steady noise, faint and loud."""
    random, times = np.random.default_rng(len(SoundEvent)), np.arange(4 * SAMPLE_RATE) / SAMPLE_RATE
    sounds = [np.sin(2 * np.pi * hertz * times) for hertz in (50, 120, 440, 1000)]
    sounds += [random.normal(size=len(times)), *(sound_synthesis.noise(4, random) for _ in range(5))]
    levelled = [sound * level / sound.std() for sound in sounds for level in (0.0003, 0.003, 0.05)]
    return [Recording("nothing", HELD_OUT, sound.astype(np.float32), []) for sound in (0 * times, *levelled)]


# The release is run on these too.
MAIN: dict[str, Callable[[], list[Recording]]] = {
    "laughs alone": lambda: alone(SoundEvent.LAUGHTER),
    "cries alone": lambda: alone(SoundEvent.CRYING),
    "a laugh between lines": lambda: composed(alone(SoundEvent.LAUGHTER), between, 0),
    "a laugh under a line, as loud": lambda: composed(alone(SoundEvent.LAUGHTER), under, 0),
    "MUStARD's lines, but for BBT": lambda: real("mustard"),
}
OTHERS: dict[str, Callable[[], list[Recording]]] = {
    "a laugh under a line, 6 dB down": lambda: composed(alone(SoundEvent.LAUGHTER), under, -6),
    "a cry under a line, as loud": lambda: composed(alone(SoundEvent.CRYING), under, 0),
    "a laugh track under a line, 6 dB down": lambda: composed(
        passages(SoundEvent.AUDIENCE_LAUGHTER, HELD_OUT)[::2], under, -6
    ),
    "applause under a line, 6 dB down": lambda: composed(excerpts(SoundEvent.APPLAUSE), under, -6),
    "music under a line, 6 dB down": lambda: composed(excerpts(SoundEvent.MUSIC), under, -6),
    "sighs alone": lambda: alone(SoundEvent.SIGHING),
    "gasps alone": lambda: alone(SoundEvent.GASPING),
    "twelve scenes and six recordings": lambda: real("talk", "sounds"),
    "other wordless bursts": other_bursts,
    "acted, read and talk-show speech": lambda: speech()[::_EVERY_NTH_LINE],
    "silence, hums, tones and noise": nothing,
}
