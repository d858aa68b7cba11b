"""The corrections stage. It works on a whole source, since a person does."""

from collections.abc import Mapping, Sequence

from gift.schemas.corrections import Correction
from gift.schemas.types import Span
from gift.transforms.clip import ClipView
from gift.transforms.corrections.applying import corrected
from gift.transforms.corrections.clip_scene import ClipScene
from gift.transforms.elements import ClipRef, Perceived
from gift.transforms.engine.stage import Stage


class Correct(Stage):
    name = "corrections"
    amends = "perceive"
    needs = ("timeline", "people", "perceive")
    whole_source = True

    def __init__(self, by_source: Mapping[str, Sequence[Correction]]) -> None:
        super().__init__()
        self._by_source = by_source

    def inputs(self, ref: ClipRef) -> object:
        return self._by_source.get(ref.source_id)

    def run_batch(self, clips: Sequence[ClipView], models: None) -> list[Perceived]:
        """A clip that no correction changes keeps its result, and so all that is cached after it."""
        scenes = corrected([_scene_of(clip) for clip in clips], self._by_source.get(clips[0].ref.source_id, ()))
        return [own.perceived() if own.corrections else clip.perceived for clip, own in zip(clips, scenes, strict=True)]


def _scene_of(clip: ClipView) -> ClipScene:
    perceived = clip.perceived
    return ClipScene(
        span=Span(clip.ref.start, clip.ref.end),
        frame_times=clip.timeline.frame_times,
        shot_count=len(clip.timeline.shots_of(clip.ref)),
        people=perceived.people,
        tracks=perceived.tracks,
        turns=perceived.turns,
        words=clip.scene.transcript.words,
        evidence=perceived.evidence,
    )
