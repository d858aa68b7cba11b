"""The behaviour perceiver. It holds no model, and reads only what the face perceiver measured."""

from collections.abc import Iterator

from gift.schemas.types import Evidence
from gift.transforms.clip import ClipView
from gift.transforms.perceive.head_series import TrackedHeads
from gift.transforms.perceive.perceiver import PerceiverStage


class Behaviour(PerceiverStage):
    name = "behaviour"
    needs = ("timeline", "faces", "people")
    batch_size = 8
    thread_safe = True
    stays_on_cpu = True

    def applies_to(self, clip: ClipView) -> bool:
        return bool(clip.scene.person_of_track)

    def perceive(self, clip: ClipView, models: None) -> Iterator[Evidence]:
        from gift.transforms.behaviour.evidence import behaviour_evidence

        return behaviour_evidence(clip.result("faces", TrackedHeads), clip.scene.person_of_track)
