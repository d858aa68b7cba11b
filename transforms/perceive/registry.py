"""The perceivers that a run uses, in the order that they run."""

import re

from gift.runtime.errors import UsageError
from gift.transforms.behaviour.stage import Behaviour
from gift.transforms.clip import MEDIA_PARTS
from gift.transforms.engine.stage import Stage
from gift.transforms.hear.stage import Hear
from gift.transforms.perceive.custom import CustomStage, Perceiver
from gift.transforms.perceive.faces import Faces
from gift.transforms.perceive.merge import MergeEvidence
from gift.transforms.perceive.scene import SceneSetting
from gift.transforms.perceive.scene_description import SceneDescription
from gift.transforms.perceive.sounds import Sounds
from gift.transforms.perceive.voice import Voice
from gift.transforms.perceive.words import Words
from gift.transforms.settings import EmbedSettings, PerceiveSettings, SceneSettings
from gift.transforms.user_code import load_instance

_STAGE_NAMES = "ingest import decode transcribe embed perceive questions score generate verify shard"


def perception_stages(settings: PerceiveSettings, embed: EmbedSettings) -> list[Stage]:
    """Faces are read before people are linked, so that stage is not among these."""
    built_in = [Voice(settings.voice), Words(settings.words), Sounds(settings.sounds), _scene(settings.scene, embed)]
    stages: list[Stage] = [stage for stage in built_in if stage.settings.enabled]
    faces = [Faces.name] if settings.faces.enabled else []
    if faces:
        stages.append(Behaviour())
    taken = {*_STAGE_NAMES.split(), Faces.name, *(stage.name for stage in built_in)}
    for reference in settings.extra:
        perceiver, source_digest = load_instance(reference, Perceiver, "perceive.extra")
        name = getattr(perceiver, "name", "")
        if not re.fullmatch(r"[a-z0-9_]+", name) or name in taken:
            raise UsageError(f"{reference} needs a `name` of its own, in lower-case letters, digits and `_`.")
        taken.add(name)
        earlier = [*MEDIA_PARTS, "transcribe", "embed", *faces, "people", *(stage.name for stage in stages)]
        stages.append(CustomStage(perceiver, earlier, source_digest))
    hearing = [Hear()] if any(Hear.name in stage.needs for stage in stages) else []
    return [*hearing, *stages, MergeEvidence([*faces, *(stage.name for stage in stages)])]


def _scene(settings: SceneSettings, embed: EmbedSettings) -> Stage:
    return SceneDescription(settings, settings.model) if settings.model else SceneSetting(settings, embed)
