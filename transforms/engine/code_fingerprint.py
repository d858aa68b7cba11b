"""A digest of the code behind a result, so that no change to it can meet a stale cache."""

import functools
import hashlib
import re
from collections.abc import Iterator
from importlib import resources
from pathlib import Path

from gift.runtime.hashing import digest

# Parsing every module would take longer than an unchanged rerun's other work. A test holds this to Python's parser.
_IMPORT = re.compile(r"^[ \t]*from (gift[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
# These move results about and compute none. Settings count by their values.
_NEUTRAL = (
    "gift.transforms.engine",
    "gift.transforms.settings",
    "gift.runtime.allocator",
    "gift.runtime.storage",
    "gift.runtime.errors",
    "gift.runtime.resources",
    "gift.runtime.thread_pool",
    "gift.runtime.user_cache",
)


@functools.cache
def code_fingerprint(module: str) -> str:
    """Covers the module and all of gift that it imports, directly or not, at its top or inside a function."""
    return digest({name: _read(name)[0] for name in modules_behind(module)})


def modules_behind(module: str) -> set[str]:
    found: set[str] = set()
    waiting = [module]
    while waiting:
        name = waiting.pop()
        if name not in found and not name.startswith(_NEUTRAL) and source_path(name):
            found.add(name)
            waiting.extend(_read(name)[1])
    return found


def imported_names(source: str) -> Iterator[str]:
    """Each imported name could be a module, and so is given as one."""
    for package, names in _IMPORT.findall(source):
        yield package
        for name in re.sub(r"#.*|[()]", "", names).split(","):
            if name.strip():
                yield f"{package}.{name.split()[0]}"


@functools.cache
def source_path(module: str) -> Path | None:
    """Found without importing it, as some modules import torch."""
    package, _, rest = module.partition(".")
    if package != "gift" or not rest:
        return None
    room, *parts = rest.split(".")
    base = Path(str(resources.files(f"gift.{room}"))).joinpath(*parts)
    return next((path for path in (base / "__init__.py", base.with_suffix(".py")) if path.is_file()), None)


@functools.cache
def _read(module: str) -> tuple[str, list[str]]:
    path = source_path(module)
    source = path.read_text("utf-8") if path else ""
    return hashlib.sha256(source.encode()).hexdigest(), list(imported_names(source))
