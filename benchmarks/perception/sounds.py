"""The sound perceiver: `python -m benchmarks.perception.sounds [PART ...]`, with parts as in `main`."""

import sys
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import soundfile

from benchmarks import footage
from benchmarks.perception import sound_sets
from benchmarks.perception.sound_builds import nobody, other_words, release
from benchmarks.perception.sound_table import row
from benchmarks.shared import print_table, scratch
from fitting.sound_data import heard
from fitting.sound_recordings import Recording
from gift.schemas.types import SAMPLE_RATE
from gift.transforms.elements import Perceived
from gift.transforms.hear.stage import Hear
from gift.transforms.networks.voice_activity import speech_spans
from gift.transforms.perceive.sound_detector import ONE_VOICE
from gift.transforms.perceive.sound_finder import SoundFinder
from gift.transforms.perceive.sounds import SURELY_SPEECH_SECONDS, Sounds
from gift.transforms.settings import SoundSettings
from tests.making import hearing_stages
from tests.shared_data import MEDIA

_EVERY_NTH_CLIP = 3  # Where each must be transcribed.
_TIMED_SCENES = ("sitcom-scene.mp4", "talk-show-mask.mp4", "table-of-three.mp4")


def found() -> None:
    """Without transcribing: the voice detector alone says where there is talk."""
    finder, rows = SoundFinder(SoundSettings()), []
    for name, make in (sound_sets.MAIN | sound_sets.OTHERS).items():
        clips, detections = make(), []
        for clip, example in zip(clips, heard(f"sounds, {name}", make), strict=True):
            talk = [span for span in speech_spans(clip.samples) if span.seconds > SURELY_SPEECH_SECONDS]
            detections.append([detection for detection, _ in finder(clip.samples, example.states, talk)])
        rows.append(row(name, clips, detections))
    print_table(rows)


def makers() -> None:
    """The laugh is a stranger's, so it is wrong to give it to a voice that speaks words."""
    rows, stages = [], [*hearing_stages(), Hear(), Sounds(SoundSettings())]
    for at, name in enumerate(("a laugh between lines", "a laugh under a line, as loud")):
        heard_laughs = wrong = 0
        for path in _written(sound_sets.MAIN[name]()[::_EVERY_NTH_CLIP], scratch("sounds") / "makers" / str(at)):
            clip = footage.whole_clip(path, *stages)
            for item in clip.result(Sounds.name, Perceived).evidence:
                elsewhere = [word for word in clip.scene.transcript.words if word.overlap(item) <= 0]
                heard_laughs += item.label in ONE_VOICE
                wrong += item.speaker is not None and any(word.speaker == item.speaker for word in elsewhere)
        rows.append({"composed": name, "a stranger's sounds": heard_laughs, "given to a speaker": wrong})
    print_table(rows)


def speed() -> None:
    """Whisper's captions alone are the release's way."""
    stages = [*hearing_stages(), Hear()]
    clips = [clip for name in _TIMED_SCENES for clip in footage.clips(MEDIA / "talk" / name, *stages)]
    timed_stages = {
        "hear, shared with voices": Hear(),
        "sounds": Sounds(SoundSettings()),
        "sounds, no second model": Sounds(SoundSettings(second_model=None)),
        "sounds, captions alone": Sounds(SoundSettings(model="openai/whisper-base")),
    }
    rows, minutes = [], sum(len(clip.samples) for clip in clips) / SAMPLE_RATE / 60
    for name, stage in timed_stages.items():
        models, began = stage.load(), time.process_time()
        for clip in clips:
            stage.run(clip, models)
        rows.append({"stage": name, "processor seconds a minute": (time.process_time() - began) / minutes})
    print_table(rows)


def _written(clips: Sequence[Recording], folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{folder.name}-{at}.wav" for at in range(len(clips))]
    for path, clip in zip(paths, clips, strict=True):
        soundfile.write(path, clip.samples / max(1, np.abs(clip.samples).max()), SAMPLE_RATE)
    return paths


def main(parts: Sequence[str] = ()) -> None:
    measures = {measure.__name__: measure for measure in (found, release, other_words, nobody, makers, speed)}
    for part in parts or measures:
        measures[part]()


if __name__ == "__main__":
    main(sys.argv[1:])
