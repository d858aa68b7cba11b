"""Scene evidence: the setting and the action, from a small vision-language model."""

import io
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from gift.schemas.cues import Cue
from gift.schemas.types import Evidence, Span
from gift.transforms.clip import ClipView
from gift.transforms.engine.backends import TORCH_INT8
from gift.transforms.engine.stage import Memory
from gift.transforms.networks.catalogue import revision
from gift.transforms.perceive.perceiver import PerceiverStage
from gift.transforms.settings import SceneSettings
from gift.transforms.wording.terms import PERSONAL, labels_in

if TYPE_CHECKING:
    from gift.transforms.networks.language_model import LanguageModel

_PROMPTS = {
    Cue.SETTING: ("Describe the background briefly.", "The background shows"),
    Cue.ACTION: ("What is the person doing? Answer briefly.", "The person is"),
}
# A small model's first noun phrase is usually right, and what it adds to that is often invented.
# So the reply stops there, and an addition has no say in the confidence either.
_ELABORATIONS = ("with", "and", "that", "which", "while", "in front", "in the background")
_MOST_TOKENS = 16
_THRESHOLD = 0.4
_ACTION_REACH_SECONDS = 1  # On either side of the frame.
_OPENINGS = {Cue.SETTING: re.compile(r"\w+ \w"), Cue.ACTION: re.compile(r"\w+ing\b")}
_UNUSABLE = re.compile(r"\b(?:person|people|image|text|words?|wearing|blurr\w+)\b|[^a-z' -]")


class SceneDescription(PerceiverStage):
    name = "scene"
    needs = ("timeline", "frames", "people")
    backend = TORCH_INT8
    memory = Memory(models=1.6, batch=0.4)
    settings: SceneSettings

    def __init__(self, settings: SceneSettings, model: str) -> None:
        super().__init__(settings)
        self._model = model
        self._threshold = _THRESHOLD if settings.threshold is None else settings.threshold

    def revisions(self) -> dict[str, str]:
        return {"scene": revision(self._model)}

    def load(self) -> "LanguageModel":
        from gift.transforms.networks.language_model import LanguageModel

        return LanguageModel(self._model)

    def applies_to(self, clip: ClipView) -> bool:
        return clip.ref.media == "video" and bool(clip.timeline.frame_times)

    def perceive(self, clip: ClipView, models: "LanguageModel") -> Iterator[Evidence]:
        """Reads the middle frame of the longest shot, and speaks for that shot alone."""
        from PIL import Image

        shot = max(clip.timeline.shots_of(clip.ref), key=lambda span: span.seconds)
        times = clip.timeline.frame_times
        time = min(times, key=lambda time: abs(2 * time - shot.start - shot.end))
        spans = {Cue.SETTING: shot}
        if self._shows_a_face(clip, time):  # Asked what a person does, the model invents one where there is none.
            start, end = time - _ACTION_REACH_SECONDS, time + _ACTION_REACH_SECONDS
            spans[Cue.ACTION] = Span(max(shot.start, start), min(shot.end, end))
        prompts = [_PROMPTS[cue] for cue in spans]
        picture = Image.open(io.BytesIO(clip.frames[times.index(time)]))
        replies = models.reply(prompts, [picture], _MOST_TOKENS, stop=".,", stop_phrases=_ELABORATIONS)
        for (cue, span), reply in zip(spans.items(), replies, strict=True):
            if reply.confidence >= self._threshold and _is_usable(cue, reply.text.lower()):
                yield Evidence(
                    span.start,
                    span.end,
                    modality="scene",
                    cue=cue,
                    label=reply.text,
                    confidence=round(reply.confidence, 3),
                    origin=revision(self._model),
                )

    def _shows_a_face(self, clip: ClipView, time: float) -> bool:
        return any(stretch.holds(time) for stretch in clip.scene.faces_in_view)


def _is_usable(cue: Cue, label: str) -> bool:
    """Faces and sounds have their own perceivers, and nobody's age or gender is guessed."""
    if _UNUSABLE.search(label) or PERSONAL.search(label) or labels_in(label):
        return False
    return bool(_OPENINGS[cue].match(label))
