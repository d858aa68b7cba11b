"""What a build needs of this machine."""

import contextlib
import importlib.util
import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal

from msgspec import Struct

from gift.pipelines.clip_stages import stages_until
from gift.pipelines.settings import Settings
from gift.runtime import ffmpeg, resources
from gift.runtime.devices import device, processor, require_device
from gift.runtime.errors import GiftError
from gift.runtime.gpu_problems import gpu_problem, has_nvidia_driver
from gift.runtime.user_cache import NotFetched, cache_root, without_fetching
from gift.transforms.engine.stage import Stage
from gift.transforms.engine.store import Store

_LEAST_MEMORY_GB = 3.5  # What a 4 GB machine reports.
_LEAST_DISK_GB = 2
_OPTIONAL: dict[str, tuple[Callable[[str], object], str, str]] = {
    "s3://": (importlib.util.find_spec, "s3fs", "install gift with its `aws` extra"),
    "gs:// and Dataflow": (importlib.util.find_spec, "gcsfs", "install gift with its `gcp` extra"),
    "Flink: Java": (shutil.which, "java", "install Java 11 or 17"),
    "Flink: Maven": (shutil.which, "mvn", "install Maven"),
}


class Finding(Struct, frozen=True):
    state: Literal["ok", "missing", "unusable", "broken"]
    subject: str
    detail: str


def examine(settings: Settings, *, fetch: bool) -> Iterator[Finding]:
    """`missing` is optional, or fetched on first use. `unusable` slows a build, and `broken` would stop a build."""
    yield _ffmpeg(fetch=fetch)
    yield _machine(settings)
    yield _gpu()
    yield _disk(cache_root(), "GIFT_CACHE")
    yield _disk(Path(tempfile.gettempdir()), "TMPDIR")
    for subject, (find, name, fix) in _OPTIONAL.items():
        yield Finding("ok", subject, "present") if find(name) else Finding("missing", subject, fix)
    try:
        stages = stages_until(settings, Store(tempfile.gettempdir()), "verify")
    except GiftError as error:
        yield Finding("broken", "settings", str(error))
        return
    yield from (_models_of(stage, fetch=fetch) for stage in stages if stage.backend)


def _ffmpeg(*, fetch: bool) -> Finding:
    try:
        folder = Path(ffmpeg.program("ffmpeg")).parent if fetch else ffmpeg.installed_folder()
    except GiftError as error:
        return Finding("broken", "ffmpeg", str(error))
    if folder is None:
        return Finding("missing", "ffmpeg", "none of 5.1 or later on PATH; gift will install one")
    return Finding("ok", "ffmpeg", str(folder))


def _machine(settings: Settings) -> Finding:
    resources.limit(settings.resources.cores, settings.resources.memory_gb)
    memory, budget = resources.machine_memory_gb(), resources.memory_budget_gb()
    detail = f"{device()}, {resources.cores()} cores, {memory:.0f} GB (4 needed), with a budget of {budget:.1f} GB"
    return Finding("ok" if memory > _LEAST_MEMORY_GB else "broken", "machine", detail)


def _gpu() -> Finding:
    try:
        require_device()
    except GiftError as error:
        return Finding("broken", "GPU", str(error))
    if device() != "cpu":
        return Finding("ok", "GPU", processor())
    if problem := gpu_problem():
        return Finding("unusable", "GPU", f"{problem}; builds run on the CPU")
    return Finding("missing", "GPU", "GIFT_DEVICE=cpu sets it aside" if has_nvidia_driver() else "none found")


def _disk(place: Path, variable: str) -> Finding:
    existing = next(path for path in (place, *place.parents) if path.exists())
    free = shutil.disk_usage(existing).free / 2**30
    detail = f"{free:.0f} GB free at {place} ({_LEAST_DISK_GB} needed; {variable} moves it)"
    return Finding("ok" if free > _LEAST_DISK_GB else "broken", "disk", detail)


def _models_of(stage: Stage, *, fetch: bool) -> Finding:
    try:
        with contextlib.nullcontext() if fetch else without_fetching():
            revisions = stage.revisions()
        if fetch:
            stage.prepare()
    except NotFetched as error:
        return Finding("missing", stage.name, f"{error}; the first build fetches it, or `gift doctor --fetch`")
    except Exception as error:  # A model that will not load may raise anything, and naming it is the point.
        return Finding("broken", stage.name, str(error).strip())
    return Finding("ok", stage.name, ", ".join(revisions.values()))
