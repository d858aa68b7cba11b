"""Loads a user's perceiver from `module:Class` or `file.py:Class`."""

import importlib
import inspect
import sys
from pathlib import Path
from types import ModuleType

from gift.runtime.errors import UsageError
from gift.runtime.hashing import digest
from gift.transforms.perceive.custom import Perceiver


def load_perceiver(reference: str) -> tuple[Perceiver, str]:
    """The perceiver, and a digest of the files that define it and its base classes."""
    location, _, name = reference.rpartition(":")
    try:
        module = _run_file(location) if location.endswith(".py") else importlib.import_module(location)
        perceiver = getattr(module, name)()
    except (ImportError, OSError, AttributeError, ValueError, SyntaxError, TypeError) as error:
        raise UsageError(f"perceive.extra: cannot load {reference}: {error}") from error
    if not isinstance(perceiver, Perceiver):
        raise UsageError(f"perceive.extra: {reference} is not a subclass of gift.Perceiver.")
    modules = [module, *(inspect.getmodule(base) for base in type(perceiver).__mro__)]
    files = dict.fromkeys(filter(None, (getattr(own, "__file__", None) for own in modules)))
    return perceiver, digest(name, [Path(file).read_bytes() for file in files])


def _run_file(path: str) -> ModuleType:
    from apache_beam.internal.cloudpickle import cloudpickle

    module = ModuleType(f"gift_perceiver_{digest(path)}")
    module.__file__ = str(Path(path).absolute())
    sys.modules[module.__name__] = module
    # Not an import: Python's bytecode cache misses an edit that keeps the file's size and second.
    exec(compile(Path(path).read_bytes(), module.__file__, "exec"), vars(module))
    cloudpickle.register_pickle_by_value(module)  # Workers have no such file to import.
    return module
