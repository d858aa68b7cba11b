"""Scene evidence: the setting of each shot, from the frame embeddings that are stored already."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gift.schemas.cues import Cue
from gift.schemas.types import Evidence, Share, Span
from gift.transforms.clip import ClipView
from gift.transforms.elements import ClipRef
from gift.transforms.engine.stage import Memory
from gift.transforms.networks import open_clip_loader
from gift.transforms.perceive.perceiver import PerceiverStage
from gift.transforms.settings import EmbedSettings, SceneSettings

if TYPE_CHECKING:
    from gift.transforms.perceive.place_reader import PlaceReader


class _ReadShot(NamedTuple):
    span: Span
    place: Share | None


class SceneSetting(PerceiverStage):
    name = "scene"
    needs = ("timeline", "embed")
    memory = Memory(models=0.5)  # The text tower, while it embeds the prompts.
    settings: SceneSettings

    def __init__(self, settings: SceneSettings, embed: EmbedSettings) -> None:
        super().__init__(settings)
        self._embed = embed

    def revisions(self) -> dict[str, str]:
        return {"scene": open_clip_loader.revision(self._embed.model)}

    def inputs(self, ref: ClipRef) -> object:
        return self._embed

    def load(self) -> "PlaceReader":
        from gift.transforms.perceive.place_reader import PlaceReader

        return PlaceReader(self._embed, self.settings.threshold)

    def applies_to(self, clip: ClipView) -> bool:
        return clip.ref.media == "video" and bool(clip.timeline.frame_times)

    def perceive(self, clip: ClipView, models: "PlaceReader") -> Iterator[Evidence]:
        shots, embeddings = clip.timeline.shots_of(clip.ref), clip.embeddings
        shot_of_frame = np.searchsorted([shot.start for shot in shots[1:]], clip.timeline.frame_times, side="right")
        read = [_ReadShot(shot, models(embeddings[shot_of_frame == at])) for at, shot in enumerate(shots)]
        origin = self.revisions()["scene"]
        for span, place in _joined(read):
            yield Evidence(
                span.start,
                span.end,
                modality="scene",
                cue=Cue.SETTING,
                label=place.label,
                confidence=place.probability,
                origin=origin,
            )


def _joined(shots: Sequence[_ReadShot]) -> list[tuple[Span, Share]]:
    """Neighbouring shots of one place are one claim, as sure as the least sure of them."""
    claims: list[tuple[Span, Share]] = []
    for span, place in shots:
        if place is None:
            continue
        if claims and claims[-1][0].end == span.start and claims[-1][1].label == place.label:
            earlier, same = claims.pop()
            span, place = Span(earlier.start, span.end), min(same, place, key=lambda share: share.probability)
        claims.append((span, place))
    return claims
