"""Each face's measures, frame by frame, from a dataset's work folder."""

from dataclasses import dataclass
from functools import cached_property

import click
import numpy as np

from benchmarks.behaviour.clips import Video
from gift.schemas.cues import Cue
from gift.schemas.labels import Emotion, FaceLabel
from gift.schemas.types import Clip, Evidence, Span, Track
from gift.transforms.behaviour.heads import Head, runs
from gift.transforms.elements import FaceSeries
from gift.transforms.engine.store import Store, source_folder
from gift.transforms.perceive.head_series import TrackedHeads
from gift.transforms.perceive.perceiver import MEASURED

_READING_LASTS = 0.25  # Seconds.


@dataclass(eq=False)
class Face:
    head: Head
    mouth: FaceSeries
    track: Track
    clip: Clip

    @cached_property
    def happy(self) -> np.ndarray:
        """The expression network's probability. 0 where the face was not read."""
        times, read_at = self.head.times, np.array(self.track.expression_times)
        if not len(read_at):
            return np.zeros(len(times))
        happy = [sum(s.probability for s in shares if s.label == Emotion.HAPPY) for shares in self.track.expressions]
        is_read = np.abs(times[:, None] - read_at).min(1) < _READING_LASTS
        return np.interp(times, read_at, happy) * is_read

    def has_the_floor(self, person: str | None) -> np.ndarray:
        turns = [turn for turn in self.clip.turns or [] if person and turn.person == person]
        return np.array([any(turn.holds(time) for turn in turns) for time in self.head.times])

    def stretches(self, flags: np.ndarray, fewest_frames: int) -> list[Span]:
        return [self.head.span_of(frames) for frames in runs(flags) if frames.stop - frames.start >= fewest_frames]

    def claim(self, span: Span, cue: Cue, label: FaceLabel, toward: str | None = None) -> Evidence:
        about = {"modality": "face", "person": self.head.person, "origin": MEASURED}
        return Evidence(span.start, span.end, cue=cue, label=label, toward=toward, **about)


def faces_of(video: Video, clip: Clip) -> list[Face]:
    """Faces that are nobody's are among them."""
    if not clip.tracks:
        return []
    people = {_key(track): track.person for track in clip.tracks}
    work = video.dataset / "work"
    for path in (work / source_folder(clip.source_id)).glob("faces-*"):
        tracked = Store(str(work)).get(str(path.relative_to(work)), TrackedHeads)
        if people.keys() <= set(map(_key, tracked.tracks)):
            return [
                Face(Head(series, people.get(_key(track)), series.shot), mouth, track, clip)
                for series, mouth, track in zip(tracked.heads, tracked.series, tracked.tracks, strict=True)
            ]
    raise click.ClickException(f"{work} no longer holds the faces of {clip.source_uri}. Build it again.")


def _key(track: Track) -> tuple[float, ...]:
    return tuple(round(value, 3) for value in (track.times[0], track.times[-1], *track.boxes[0]))
