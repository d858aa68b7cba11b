"""Tells that a build would change nothing, as make does: by sizes and times. Beam takes seconds to find that out."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from importlib import resources

from msgspec import Struct

from gift.pipelines.plan import Plan, work_store
from gift.pipelines.runners import Counters
from gift.runtime import storage
from gift.runtime.hashing import digest
from gift.schemas.reviews import FORGOTTEN_FILE, REVIEW_FILE
from gift.transforms.engine.stage import CachedStage
from gift.transforms.shard.tally import Tally

_NAME = "last-build"


class LastBuild(Struct, frozen=True):
    inputs: str
    outputs: str
    stages: Counters
    counts: Tally


def inputs_stamp(plan: Plan, out: str, stages: Sequence[CachedStage]) -> str | None:
    """None unless all that is read lies in one local folder: annotations and manifests may point anywhere."""
    if plan.annotation_files or not (storage.is_local(out) and os.path.isdir(plan.source)):
        return None
    sources = (file for file in storage.walk(plan.source) if not file.path.startswith(f"{out}/"))
    decisions = filter(None, (storage.stat(storage.join(out, name)) for name in (REVIEW_FILE, FORGOTTEN_FILE)))
    rooms = map(resources.files, ("gift", "gift.pipelines", "gift.schemas", "gift.runtime", "gift.transforms"))
    code = (file for room in rooms for file in storage.walk(str(room)) if "__pycache__" not in file.path)
    return digest(plan, [stage.key for stage in stages], *map(_stamp, (sources, decisions, code)))


def remember_build(out: str, inputs: str, stages: Counters, counts: Tally) -> None:
    """`inputs` is from before the build, so that a file that changed during it is read again."""
    work_store(out).put(_NAME, LastBuild(inputs, _outputs_stamp(out), _as_cached(stages), counts))


def unchanged_build(out: str, inputs: str) -> LastBuild | None:
    last = work_store(out).find(_NAME, LastBuild)
    return last if last and last.inputs == inputs and last.outputs == _outputs_stamp(out) else None


def _outputs_stamp(out: str) -> str:
    own = work_store(out).uri(_NAME), work_store(out).uri("leases")
    return _stamp(file for file in storage.walk(out) if not file.path.startswith(own))


def _stamp(files: Iterable[storage.FileInfo]) -> str:
    running = hashlib.sha256()
    for file in files:
        running.update(ascii((file.path, file.size_in_bytes, file.last_updated_in_seconds)).encode())
    return running.hexdigest()


def _as_cached(stages: Counters) -> Counters:
    """The counters that running the graph again would give."""
    return {
        stage: {name: count for name, count in own.items() if name not in ("computed", "work_ms", "tokens")}
        | ({"cached": own["computed"] + own.get("cached", 0)} if "computed" in own else {})
        for stage, own in stages.items()
    }
