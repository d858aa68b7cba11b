"""Users' own perceivers: the class that they extend, and the stage that runs one."""

from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from gift.runtime.errors import BugError, InputError
from gift.runtime.hashing import digest
from gift.schemas.types import Evidence
from gift.schemas.validation import first_fault
from gift.transforms.clip import FACTS, MEDIA_PARTS, ClipView
from gift.transforms.elements import ClipRef, Decoded, Perceived, Subtitles, Transcript
from gift.transforms.engine.backends import Backend
from gift.transforms.engine.failures import is_disk_full, is_out_of_memory
from gift.transforms.engine.stage import Memory, Stage
from gift.transforms.engine.store import Store

_NEWER_NAMES = {
    *MEDIA_PARTS,
    *FACTS,
    "diarise",
    "hear",
    "appearance",
    "people",
    "behaviour",
    "fingerprint",
    "decisions",
    "select",
    "failures",
}
_ASSUMED_MEMORY = Memory(models=1.0, batch=0.3)


class WholeClip(ClipView):
    """A clip with nothing withheld, as a user's perceiver is given it."""

    ref: ClipRef

    def __init__(self, ref: ClipRef, store: Store) -> None:
        super().__init__(ref, store)
        self.ref = ref
        self.store = store

    @property
    def transcript(self) -> Transcript:
        return self.scene.transcript

    @property
    def decoded(self) -> Decoded:
        timeline = self.timeline
        captions = self.result("captions", list[Subtitles])
        return Decoded(
            timeline.frame_times,
            self.frames,
            self.audio,
            self.preview,
            timeline.preview_times,
            timeline.shots,
            captions,
        )


class Perceiver:
    """Give it a `name`, load models in `load`, and yield Evidence from `perceive`.

    It may read all that the earlier stages made, and runs again when that, its file or its `settings` change.
    """

    name: str
    version: int = 1  # Raise it to run again after a change that its own file does not show.
    needs: tuple[str, ...] = ()  # Has no effect: the cache key covers all that it could read.
    holds_models: bool = True  # Then it counts against the memory budget, and asks for a GPU where the runner has them.
    thread_safe: bool = False  # Then a worker runs it on several clips at once.
    settings: Any = None

    def __init__(self, settings: Any = None) -> None:
        self.settings = settings

    def revisions(self) -> dict[str, str]:
        """Each model's revision by its role, for the cache key and the manifest."""
        return {}

    def inputs(self, ref: ClipRef) -> object:
        """What else its evidence depends on."""
        return None

    def load(self) -> Any:
        """The models that `perceive` is given. Called once a worker, and only when there is work."""
        return None

    def applies_to(self, clip: WholeClip) -> bool:
        """False spares loading the models."""
        return True

    def perceive(self, clip: WholeClip, models: Any) -> Iterable[Evidence]:
        raise NotImplementedError

    def without_models(self, clip: WholeClip) -> Perceived | None:
        return None if self.applies_to(clip) else Perceived([])

    def run(self, clip: WholeClip, models: Any) -> Perceived:
        return Perceived(list(self.perceive(clip, models)))


class CustomStage(Stage):
    """Keeps a user's class apart from the engine, whose attributes could clash with its own."""

    def __init__(self, perceiver: Perceiver, earlier: Sequence[str], source_digest: str) -> None:
        super().__init__((perceiver.settings, perceiver.version))
        # The name was free when it was chosen, but gift's own stages and parts may since have taken it.
        self.name = f"own_{perceiver.name}" if perceiver.name in _NEWER_NAMES else perceiver.name
        self.needs = tuple(earlier)
        self.thread_safe = perceiver.thread_safe
        if perceiver.holds_models:
            self.backend = Backend((), on_cpu="as its code says", on_gpu="as its code says")
            self.memory = _ASSUMED_MEMORY
        self._perceiver = perceiver
        self._source_digest = source_digest

    def revisions(self) -> dict[str, str]:
        return self._perceiver.revisions()

    def code(self) -> str:
        return digest(super().code(), self._source_digest)

    def inputs(self, ref: ClipRef) -> object:
        return self._perceiver.inputs(ref)

    def view(self, ref: ClipRef, store: Store) -> WholeClip:
        return WholeClip(ref, store)

    def load(self) -> Any:
        return self._perceiver.load()

    def without_models(self, clip: Any) -> Perceived | None:
        return self._checked(self._perceiver.without_models, clip)

    def run(self, clip: Any, models: Any) -> Perceived | None:
        return self._checked(self._perceiver.run, clip, models)

    def _checked(self, method: Any, *arguments: Any) -> Perceived | None:
        try:
            result = method(*arguments)
        except (ValueError, OSError) as error:  # How Python's libraries say that they cannot use an input.
            if is_out_of_memory(error) or is_disk_full(error):
                raise
            raise InputError(f"{type(error).__name__}: {error}") from error
        if result is None:
            return None
        return replace(result, evidence=[self._valid(item) for item in result.evidence])

    def _valid(self, item: object) -> Evidence:
        """Before it is stored: afterwards, a typo would look like a damaged cache."""
        try:
            evidence = msgspec.convert(msgspec.to_builtins(item, enc_hook=_plain_number), Evidence)
        except (TypeError, msgspec.ValidationError) as error:
            raise BugError(f"The perceiver {self.name} gave evidence that is not valid: {error}.") from error
        # Merging gives it its id, and brings its times within the clip.
        if fault := first_fault("evidence", replace(evidence, id="unset", start=0, end=0)):
            raise BugError(f"The perceiver {self.name} gave evidence that is not valid at {fault}.")
        return evidence


def _plain_number(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} cannot be stored")
