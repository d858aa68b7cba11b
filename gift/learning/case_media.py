"""A case as any model takes it: a prompt, a few frames with their times, and a sound file."""

import functools
from typing import NamedTuple

import msgspec

from gift.clip_video import wave_file
from gift.learning.cases import Case
from gift.runtime.spacing import evenly_spaced
from gift.schemas.dataset import Dataset
from gift.schemas.prompt import prompt_text, subtitle_lines
from gift.schemas.types import FrameRef, Record, Word

_FRAMES = 8  # Evenly spaced, so that the choice gives no hint.
_CLIPS_KEPT = 8
_COLUMNS = ["media", "start", "frame_times", "frames", "audio", "words"]
_HOW_TO_CHOOSE = "Answer with the option's letter."


class Frame(NamedTuple):
    time: float | None  # None for a photo.
    jpeg: bytes


class Shown(NamedTuple):
    prompt: str
    frames: list[Frame]
    wave: bytes | None


class CaseMedia:
    def __init__(self, dataset: Dataset, *, with_sound: bool) -> None:
        self._with_sound = with_sound
        self._clip = functools.lru_cache(_CLIPS_KEPT)(lambda clip_id: dataset.clip_row(clip_id, _COLUMNS))

    def __call__(self, case: Case) -> Shown:
        record = case.record
        words = msgspec.convert(self._clip(case.read.clip_id)["words"], list[Word]) if case.read else []
        heard = self._clip(case.heard.clip_id) if case.heard and self._with_sound else None
        wave = wave_file(heard["audio"]) if heard and heard["audio"] else None
        start = heard["start"] if heard and wave else 0.0
        prompt = prompt_text(record.instruction, record.options or (), subtitle_lines(words), start)
        frames = self._frames(case.seen) if case.seen else []
        return Shown(f"{prompt}\n{_HOW_TO_CHOOSE}" if record.options else prompt, frames, wave)

    def _frames(self, record: Record) -> list[Frame]:
        count = len(self._clip(record.clip_id)["frames"])
        frames = []
        for ref in evenly_spaced(record.composite or [FrameRef(record.clip_id, at) for at in range(count)], _FRAMES):
            clip = self._clip(ref.clip_id)
            time = clip["frame_times"][ref.frame] if clip["media"] == "video" else None
            frames.append(Frame(time, clip["frames"][ref.frame]))
        return frames
