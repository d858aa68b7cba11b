"""Sound events as whole builds give them: the release's, and the present code's with other sources of words."""

import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import soundfile
from msgspec.structs import replace

import gift
from benchmarks import footage
from benchmarks.perception import sound_sets
from benchmarks.perception.sound_table import row
from benchmarks.release import release_command
from benchmarks.shared import print_table, scratch, timed
from fitting.sound_recordings import Recording
from gift.schemas.cues import Cue
from gift.schemas.labels import SoundEvent
from gift.schemas.types import SAMPLE_RATE, Evidence
from gift.transforms.perceive.sound_detector import Detection
from tests.shared_data import MEDIA

_GIFT = [sys.executable, "-m", "gift"]
_EVERY_NTH_CLIP = 4
_NO_SCENE = "perceive.scene.enabled=false"
_ONLY_SOUNDS = ("perceive.voice.enabled=false", "perceive.words.enabled=false", _NO_SCENE)
_ONE_RECORD = "questions.per_task=1"
_FACELESS = ("plant-no-audio.mp4", "bottles-no-audio.mp4")
# What is laid under them, with the events that are truly in it.
_SOUNDTRACKS = {
    "-f lavfi -i anullsrc": set(),
    "-f lavfi -i sine=50": set(),
    "-f lavfi -i sine=440": set(),
    "-f lavfi -i anoisesrc=c=pink:a=0.05:seed=1": set(),
    "-i {sounds}/silence.wav": set(),
    "-i {sounds}/rain.mp3": {SoundEvent.RUNNING_WATER},
    "-i {sounds}/music-trumpet.ogg": {SoundEvent.MUSIC},
    "-i {sounds}/crowd.mp3": {SoundEvent.APPLAUSE, SoundEvent.CHEERING},
}


def release() -> None:
    """It has one word for a person's laughter and an audience's, and that counts for both."""
    sets, sources = _sample("release")
    evidence = _built(release_command(), sources, *_ONLY_SOUNDS, _ONE_RECORD)
    _print_found("the release", {name: [*map(_with_one_laughter, clips)] for name, clips in sets.items()}, evidence)


def other_words() -> None:
    """Half of the clips have subtitles from end to end, and Whisper-tiny transcribes the rest."""
    sets, sources = _sample("other-words")
    for path in sorted(sources.iterdir())[::2]:
        seconds = f"{soundfile.info(path).duration:06.3f}".replace(".", ",")
        path.with_suffix(".srt").write_text(f"1\n00:00:00,000 --> 00:00:{seconds}\nThese words fill the clip.\n")
    evidence = _built(_GIFT, sources, *_ONLY_SOUNDS, _ONE_RECORD, "transcribe.model=openai/whisper-tiny")
    _print_found("subtitles or Whisper-tiny", sets, evidence)


def nobody() -> None:
    """Footage without faces or speech. Any claim is false but an absence, a setting, or a sound that is there."""
    sources, truths = _emptied("nobody"), {"cartoon-title.mp4": {SoundEvent.MUSIC}} | dict.fromkeys(_FACELESS, set())
    for name in truths:
        shutil.copy(footage.video(name), sources)
    for at, (track, events) in enumerate(_SOUNDTRACKS.items()):
        picture = ["-i", footage.video(_FACELESS[at % len(_FACELESS)])]
        sound = [part.format(sounds=MEDIA / "sounds") for part in track.split()]
        footage.ffmpeg(*picture, *sound, "-t", 4, "-c:v", "copy", sources / f"{at}.mp4")
        truths[f"{at}.mp4"] = events
    _print_claims("the present code", _built(_GIFT, sources, _ONE_RECORD), truths)
    copies = shutil.copytree(sources, _emptied("nobody-release"), dirs_exist_ok=True)
    _print_claims("the release", _built(release_command(), copies, _ONE_RECORD, _NO_SCENE), truths)


def _print_claims(how: str, evidence: dict[str, list[Evidence]], truths: dict[str, set[SoundEvent]]) -> None:
    claims = [
        (name, item) for name, own in evidence.items() for item in own if item.cue not in (Cue.ABSENCE, Cue.SETTING)
    ]
    false = [f"{name}: {item.cue} {item.label}" for name, item in claims if item.label not in truths[name]]
    true = len(claims) - len(false)
    print_table([{"by": how, "videos": len(evidence), "true sounds": true, "false claims": false or 0}])


def _sample(name: str) -> tuple[dict[str, list[Recording]], Path]:
    sets, sources = {name: make()[::_EVERY_NTH_CLIP] for name, make in sound_sets.MAIN.items()}, _emptied(name)
    for number, clips in enumerate(sets.values()):
        for at, clip in enumerate(clips):
            samples = clip.samples / max(1, np.abs(clip.samples).max())
            soundfile.write(sources / f"{number}-{at}.wav", samples, SAMPLE_RATE)
    return sets, sources


def _emptied(name: str) -> Path:
    shutil.rmtree(scratch("sounds") / name / "sources", ignore_errors=True)
    return scratch(f"sounds/{name}/sources")


def _built(command: Sequence[str], sources: Path, *settings: str) -> dict[str, list[Evidence]]:
    """Each file's evidence."""
    out = sources.parent / "out"
    timed([*command, "build", sources, "--out", out, *(part for one in settings for part in ("--set", one))])
    return {Path(clip.source_uri).name: clip.evidence for clip in gift.Dataset(out).clips()}


def _print_found(how: str, sets: dict[str, list[Recording]], evidence: dict[str, list[Evidence]]) -> None:
    def events(file: str) -> list[Detection]:
        return [Detection(item.start, item.end, item.label, 1) for item in evidence[file] if item.cue == Cue.EVENT]

    print_table(
        [
            row(f"{name}, by {how}", clips, [events(f"{number}-{at}.wav") for at in range(len(clips))])
            for number, (name, clips) in enumerate(sets.items())
        ]
    )


def _with_one_laughter(clip: Recording) -> Recording:
    renamed = {SoundEvent.AUDIENCE_LAUGHTER: SoundEvent.LAUGHTER}
    return clip._replace(marks=[replace(mark, event=renamed.get(mark.event, mark.event)) for mark in clip.marks])
