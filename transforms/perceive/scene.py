"""Scene evidence: the setting and the action, from a small vision-language model."""

import io
import re
from collections.abc import Iterator
from typing import Any

from PIL import Image

from gift.schemas.types import Evidence, Span
from gift.transforms.clip import ClipView
from gift.transforms.elements import Perceived
from gift.transforms.engine.backends import TORCH_INT8
from gift.transforms.engine.stage import Memory
from gift.transforms.networks.catalogue import revision
from gift.transforms.perceive.perceiver import PerceiverStage
from gift.transforms.settings import SceneSettings
from gift.transforms.wording.terms import PERSONAL, labels_in

_PROMPTS = {
    "setting": ("Describe the background briefly.", "The background shows"),
    "action": ("What is the person doing? Answer briefly.", "The person is"),
}
# A small model's first noun phrase is usually right, and what it adds to that is often invented.
# So the reply stops there, and an addition has no say in the confidence either.
_ELABORATIONS = ("with", "and", "that", "which", "while", "in front", "in the background")
_MOST_TOKENS = 16
_UNUSABLE = re.compile(r"\b(?:person|people|image|text|words?|wearing|blurr\w+)\b|[^a-z' -]")


class Scene(PerceiverStage):
    name = "scene"
    backend = TORCH_INT8
    memory = Memory(models=1.6, batch=0.4)
    settings: SceneSettings

    def __init__(self, settings: SceneSettings, *, with_faces: bool) -> None:
        super().__init__(settings)
        self.needs = ("timeline", "frames", "faces") if with_faces else ("timeline", "frames")

    def revisions(self) -> dict[str, str]:
        return {"scene": revision(self.settings.model)}

    def load(self) -> Any:
        from gift.transforms.networks.language_model import LanguageModel

        return LanguageModel(self.settings.model)

    def applies_to(self, clip: ClipView) -> bool:
        return clip.ref.media == "video" and bool(clip.timeline.frame_times)

    def perceive(self, clip: ClipView, models: Any) -> Iterator[Evidence]:
        """Reads the middle frame of the longest shot, and speaks for that shot alone."""
        timeline = clip.timeline
        edges = [clip.ref.start, *timeline.shots, clip.ref.end]
        shot = max((Span(*pair) for pair in zip(edges, edges[1:], strict=False)), key=lambda span: span.seconds)
        time, frame = min(
            zip(timeline.frame_times, clip.frames, strict=True), key=lambda f: abs(2 * f[0] - shot.start - shot.end)
        )
        faces = clip.result("faces", Perceived).evidence if "faces" in self.needs else []
        # Asked what a person does, the model invents one where there is none.
        cues = ["setting", "action"] if any(face.holds(time) for face in faces) else ["setting"]
        prompts, picture = [_PROMPTS[cue] for cue in cues], Image.open(io.BytesIO(frame))
        replies = models.reply(prompts, [picture], _MOST_TOKENS, stop=".,", stop_phrases=_ELABORATIONS)
        for cue, reply in zip(cues, replies, strict=True):
            label = reply.text
            if reply.confidence >= self.settings.threshold and _is_usable(cue, label.lower()):
                span = shot if cue == "setting" else Span(max(shot.start, time - 1), min(shot.end, time + 1))
                origin, confidence = revision(self.settings.model), round(reply.confidence, 3)
                yield Evidence(
                    span.start, span.end, modality="scene", cue=cue, label=label, confidence=confidence, origin=origin
                )


def _is_usable(cue: str, label: str) -> bool:
    """Faces and sounds have their own perceivers, and nobody's age or gender is guessed."""
    well_formed = re.match(r"\w+ing\b" if cue == "action" else r"\w+ \w", label)
    return bool(well_formed) and not (_UNUSABLE.search(label) or PERSONAL.search(label) or labels_in(label))
