"""The people stage. It sees all the clips of one source, and never two sources: it links, and recognises nobody."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from gift.transforms.clip import ClipView
from gift.transforms.elements import Scene
from gift.transforms.engine.stage import Memory, Stage
from gift.transforms.networks.catalogue import locate, revision
from gift.transforms.people.thresholds import Thresholds

if TYPE_CHECKING:
    from gift.transforms.people.lips import LipPredictor

LIP_PREDICTOR = "builtin:lips"


class People(Stage):
    name = "people"
    whole_source = True
    memory = Memory(batch=0.3)
    settings: Thresholds

    def __init__(self, settings: Thresholds, *, with_faces: bool) -> None:
        super().__init__(settings)
        heard = ("timeline", "transcribe", "diarise", "is_cut")
        self.needs = (*heard, "appearance") if with_faces else heard

    def revisions(self) -> dict[str, str]:
        return {"lips": revision(LIP_PREDICTOR)}

    def load(self) -> "LipPredictor":
        from safetensors.numpy import load_file

        from gift.transforms.people.lips import LipPredictor

        return LipPredictor(**load_file(locate(LIP_PREDICTOR) / "lips.safetensors"))

    def run_batch(self, clips: Sequence[ClipView], models: "LipPredictor") -> list[Scene]:
        from gift.transforms.people.asked_spans import scene_of_span
        from gift.transforms.people.clip_scene import clip_scene
        from gift.transforms.people.observed import observe
        from gift.transforms.people.source_scene import source_scene

        with_faces = "appearance" in self.needs
        own = [clip for clip in clips if clip.is_cut]
        observed = [observe(clip, number, models, with_faces=with_faces) for number, clip in enumerate(own)]
        source = source_scene(observed, self.settings)
        scenes = {}
        for clip, seen, words in zip(own, observed, source.words, strict=True):
            sure = {face.name: source.link_confidences[face] for face in seen.faces if face in source.link_confidences}
            scenes[clip] = replace(clip_scene(seen, source.person_of_face, words, source.turns), link_confidences=sure)
        for clip in clips:
            if not clip.is_cut:
                scenes[clip] = scene_of_span(observe(clip, 0, models, with_faces=with_faces), source)
        return [scenes[clip] for clip in clips]
