"""The perceivers that a run uses, in the order that they run."""

import importlib
import importlib.util
import inspect
import re
import sys
from pathlib import Path

from gift.runtime.errors import UsageError
from gift.runtime.hashing import digest
from gift.transforms.engine.stage import Stage
from gift.transforms.perceive.faces import Faces
from gift.transforms.perceive.merge import MergeEvidence
from gift.transforms.perceive.perceiver import Perceiver
from gift.transforms.perceive.scene import Scene
from gift.transforms.perceive.sounds import Sounds
from gift.transforms.perceive.voice import Voice
from gift.transforms.perceive.words import Words
from gift.transforms.settings import PerceiveSettings

_TAKEN = {
    "ingest",
    "import",
    "decode",
    "transcribe",
    "embed",
    "perceive",
    "questions",
    "score",
    "generate",
    "verify",
    "shard",
}


def perception_stages(settings: PerceiveSettings) -> list[Stage]:
    with_faces = settings.faces.enabled
    built_in = [
        Faces(settings.faces),
        Voice(settings.voice, with_faces=with_faces),
        Words(settings.words),
        Sounds(settings.sounds),
        Scene(settings.scene, with_faces=with_faces),
    ]
    perceivers = [perceiver for perceiver in built_in if perceiver.settings.enabled]
    for reference in settings.extra:
        own = _load(reference)
        if not re.fullmatch(r"[a-z0-9_]+", getattr(own, "name", "")) or own.name in _TAKEN | {
            p.name for p in built_in + perceivers
        }:
            raise UsageError(f"{reference} needs a `name` of its own, in lower-case letters, digits and `_`.")
        perceivers.append(own)
    return [*perceivers, MergeEvidence([perceiver.name for perceiver in perceivers])]


def _load(reference: str) -> Perceiver:
    location, _, name = reference.rpartition(":")
    try:
        if location.endswith(".py"):
            spec = importlib.util.spec_from_file_location(f"gift_perceiver_{digest(location)}", location)
            assert spec and spec.loader
            module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            from apache_beam.internal.cloudpickle import cloudpickle

            cloudpickle.register_pickle_by_value(module)  # Workers have no such file to import.
        else:
            module = importlib.import_module(location)
        perceiver = getattr(module, name)()
    except (ImportError, OSError, AttributeError, ValueError, SyntaxError, TypeError) as error:
        raise UsageError(f"perceive.extra: cannot load {reference}: {error}") from error
    if not isinstance(perceiver, Perceiver):
        raise UsageError(f"perceive.extra: {reference} is not a subclass of gift.Perceiver.")
    if perceiver.settings is None and getattr(module, "__file__", None):  # So that editing its file reruns it.
        perceiver.settings = digest(Path(inspect.getfile(module)).read_text())
    return perceiver
