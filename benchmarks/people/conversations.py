"""Conversations without a picture: real recordings, and ones composed from single speakers' utterances."""

import io
import random
import shutil
import tarfile
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import soundfile
from scipy.signal import resample_poly

from benchmarks.people.truth import RealPerson, Scene, Speech, Truth
from benchmarks.shared import scratch
from gift.runtime.hashing import digest
from gift.schemas.types import SAMPLE_RATE
from tests.shared_data import MEDIA

_FRAME = SAMPLE_RATE // 100
_QUIET_DB = 30  # Below an utterance's loudest frame.
_SPEECH_RMS = 0.05
_ROOM_RMS = 0.001
_PAUSE_SECONDS = 0.3  # A longer quiet is no speech.
_TURN_SECONDS = (1.0, 6.0)
_GAP_SECONDS = (0.05, 0.8)
_OVERLAP_SECONDS = (0.3, 1.0)
_OVERLAP_SHARE = 0.25
_BACKCHANNEL_SECONDS = 0.5
_BACKCHANNEL_SHARE = 0.25


class Plan(NamedTuple):
    name: str
    seconds: float
    speakers: tuple[str, ...]  # As corpus/speaker.


_PLANS = (
    Plan("two-actors", 30, ("ravdess/01", "ravdess/02")),
    Plan("three-actresses", 45, ("ravdess/04", "ravdess/06", "ravdess/08")),
    Plan("two-german-men", 35, ("emodb/03", "emodb/11")),
    Plan("four-germans", 54, ("emodb/08", "emodb/13", "emodb/15", "emodb/10")),
    Plan("three-in-urdu", 45, ("urdu/SM5", "urdu/SM25", "urdu/SF1")),
    Plan("two-readers", 45, ("speech/LJ001", "speech/1089")),
)


def recorded() -> list[Scene]:
    """Each is copied away from its RTTM file, which gift would read."""
    turns: dict[str, list[Speech]] = {}
    for rttm in sorted((MEDIA / "conversation").glob("*.rttm")):
        for line in rttm.read_text().splitlines():
            _, recording, _, start, seconds, _, _, speaker, *_ = line.split()
            turns.setdefault(recording, []).append(Speech(float(start), float(start) + float(seconds), speaker))
    scenes = []
    for recording, speech in turns.items():
        copy = scratch("people/scenes/recorded") / f"{recording}.wav"
        if not copy.exists():
            shutil.copyfile(MEDIA / "conversation" / copy.name, copy)
        scenes.append(Scene(copy, _truth(speech, "corpus")))
    return scenes


def composed() -> list[Scene]:
    return [_compose(plan) for plan in _PLANS]


def _truth(speech: list[Speech], labelled_by: str) -> Truth:
    people = {turn.person: RealPerson() for turn in speech}
    return Truth(labelled_by=labelled_by, people=people, speech=sorted(speech), countable=False)


def _compose(plan: Plan) -> Scene:
    turns = list(_turns(plan))
    end = max(start + len(samples) for start, _, samples in turns) + SAMPLE_RATE // 2
    sound = np.random.default_rng(0).normal(0, _ROOM_RMS, end)
    speech = []
    for start, speaker, samples in turns:
        sound[start : start + len(samples)] += samples
        for first, last in _audible(samples):
            speech.append(Speech((start + first) / SAMPLE_RATE, (start + last) / SAMPLE_RATE, speaker))
    path = scratch(f"people/scenes/{digest(speech)}") / f"{plan.name}.wav"
    if not path.exists():
        soundfile.write(path, sound.clip(-1, 1), SAMPLE_RATE)
    return Scene(path, _truth(speech, "composed"))


def _turns(plan: Plan) -> Iterator[tuple[int, str, np.ndarray]]:
    """(first sample, speaker, sound). Nobody speaks over themselves."""
    chance = random.Random(plan.name)
    utterances = {speaker: _utterances(speaker, chance) for speaker in plan.speakers}
    speaker, start = plan.speakers[0], SAMPLE_RATE // 2

    def samples_in(seconds: tuple[float, float]) -> int:
        return int(chance.uniform(*seconds) * SAMPLE_RATE)

    while start < plan.seconds * SAMPLE_RATE:
        turn = next(utterances[speaker])[: samples_in(_TURN_SECONDS)]
        yield start, speaker, turn
        listener = chance.choice([other for other in plan.speakers if other != speaker])
        if len(turn) > 2 * SAMPLE_RATE and chance.random() < _BACKCHANNEL_SHARE:
            brief = next(utterances[listener])[: int(_BACKCHANNEL_SECONDS * SAMPLE_RATE)]
            yield start + len(turn) // 2, listener, brief
            gap = samples_in(_GAP_SECONDS)
        elif chance.random() < _OVERLAP_SHARE:
            gap = -min(samples_in(_OVERLAP_SECONDS), len(turn) // 3)
        else:
            gap = samples_in(_GAP_SECONDS)
        speaker, start = listener, start + len(turn) + gap


def _utterances(speaker: str, chance: random.Random) -> Iterator[np.ndarray]:
    """Trimmed, and equally loud. A long recording gives one for each stretch between pauses."""
    files = _files(*speaker.split("/"))
    while True:
        for file in chance.sample(files, len(files)):
            samples, rate = soundfile.read(io.BytesIO(file))
            samples = _at_sample_rate(samples, rate)
            for first, last in _audible(samples):
                if last - first >= _TURN_SECONDS[0] * SAMPLE_RATE:
                    yield samples[first:last] * _SPEECH_RMS / samples[first:last].std()


def _at_sample_rate(samples: np.ndarray, rate: int) -> np.ndarray:
    return resample_poly(samples.reshape(len(samples), -1).mean(1), SAMPLE_RATE, rate)


def _files(corpus: str, speaker: str) -> list[bytes]:
    if corpus == "ravdess":
        return [path.read_bytes() for path in sorted((MEDIA / corpus / f"Actor_{speaker}").glob("*.flac"))]
    if corpus == "speech":
        return [path.read_bytes() for path in sorted((MEDIA / corpus).glob(f"{speaker}-*.flac"))]
    prefix = f"/{speaker}_" if corpus == "urdu" else f"/{speaker}"
    with tarfile.open(MEDIA / "voices" / f"{corpus}.tar.gz") as archive:
        return [archive.extractfile(member).read() for member in archive if member.isfile() and prefix in member.name]


def _audible(samples: np.ndarray) -> list[tuple[int, int]]:
    """The first and last sample of each stretch between pauses."""
    power = np.square(samples[: len(samples) // _FRAME * _FRAME]).reshape(-1, _FRAME).mean(1)
    loud = np.flatnonzero(power > power.max() / 10 ** (_QUIET_DB / 10)) * _FRAME
    stretches = np.split(loud, np.flatnonzero(np.diff(loud) > _PAUSE_SECONDS * SAMPLE_RATE) + 1)
    return [(int(stretch[0]), int(stretch[-1]) + _FRAME) for stretch in stretches]
