"""What a stage declares and computes. Caching, batching, counting and failures are the engine's."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from gift.transforms.clip import ClipView
from gift.transforms.elements import ClipRef
from gift.transforms.engine.backends import Backend
from gift.transforms.engine.code_fingerprint import code_fingerprint
from gift.transforms.engine.store import Store


class Memory(NamedTuple):
    """Gigabytes: the loaded models, and what each batch in flight takes beside them."""

    models: float = 0.0
    batch: float = 0.1


class Stage:
    name: str
    # Decode's parts, earlier stages and facts of the clip (see ClipView). Reading anything else is an error.
    needs: tuple[str, ...] = ()
    backend: Backend | None = None
    memory = Memory()
    batch_size = 1  # Clips, on a CPU. Long ones fill a batch sooner, and a GPU takes more.
    thread_safe = False  # Then a worker runs several batches at once.
    stays_on_cpu = False  # Even beside a GPU. It is light on memory, so on many cores it runs in several processes.
    at_once: int | None = None  # That many, for a stage that waits on a server and not on the cores.
    amends: str | None = None  # An earlier stage, whose result later ones read from this one instead.
    holds_store = False  # Then what it loads writes to one work store, and must serve no other.
    whole_source = False  # Then a batch is all the clips of one source, in time order, and each result rests on all.

    def __init__(self, settings: Any = None) -> None:
        self.settings = settings

    def revisions(self) -> dict[str, str]:
        """The stage's models: each one's revision by its role. Asking fetches the model."""
        return {}

    def code(self) -> str:
        return code_fingerprint(type(self).__module__)

    def inputs(self, ref: ClipRef) -> object:
        """What else the result depends on, if the stage was given more than its settings."""
        return None

    def view(self, ref: ClipRef, store: Store) -> ClipView:
        return ClipView(ref, store, self.needs)

    def load(self) -> Any:
        """The models that `run` is given. Called once a worker, and only when there is work."""
        return None

    def prepare(self) -> None:
        """Fetches and converts all that the stage may come to need, so that it then runs offline."""
        self.load()

    def without_models(self, clip: ClipView) -> object | None:
        """The result, where it is known without loading anything: a silent clip has no words."""
        return None

    def lasts(self, result: Any) -> bool:
        """False for a result that serves this run alone, since a passing error went into it."""
        return True

    def run(self, clip: ClipView, models: Any) -> object:
        raise NotImplementedError

    def run_batch(self, clips: Sequence[ClipView], models: Any) -> Sequence[object]:
        """A result for each clip, in order."""
        return [self.run(clip, models) for clip in clips]
