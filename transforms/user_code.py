"""Loads a user's perceiver or proposer from `module:Class` or `file.py:Class`."""

import importlib
import inspect
import sys
from pathlib import Path
from types import ModuleType
from typing import TypeVar

from gift.runtime.errors import UsageError
from gift.runtime.hashing import digest

T = TypeVar("T")


def load_instance(reference: str, base: type[T], setting: str) -> tuple[T, str]:
    """An instance of the class, and a digest of the files that define it and its base classes."""
    location, _, name = reference.rpartition(":")
    try:
        module = _run_file(location) if location.endswith(".py") else importlib.import_module(location)
        instance = getattr(module, name)()
    except (ImportError, OSError, AttributeError, ValueError, SyntaxError, TypeError) as error:
        raise UsageError(f"{setting}: cannot load {reference}: {error}") from error
    if not isinstance(instance, base):
        raise UsageError(f"{setting}: {reference} is not a subclass of gift.{base.__name__}.")
    modules = [module, *(inspect.getmodule(parent) for parent in type(instance).__mro__)]
    files = dict.fromkeys(filter(None, (getattr(own, "__file__", None) for own in modules)))
    return instance, digest(name, [Path(file).read_bytes() for file in files])


def _run_file(path: str) -> ModuleType:
    from apache_beam.internal.cloudpickle import cloudpickle

    module = ModuleType(f"gift_own_{digest(path)}")
    module.__file__ = str(Path(path).absolute())
    sys.modules[module.__name__] = module
    # Not an import: Python's bytecode cache misses an edit that keeps the file's size and second.
    exec(compile(Path(path).read_bytes(), module.__file__, "exec"), vars(module))
    cloudpickle.register_pickle_by_value(module)  # Workers have no such file to import.
    return module
