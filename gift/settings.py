"""Builds typed settings from a file and `KEY=VALUE` pairs, and names the nearest real key for a mistyped one."""

import difflib
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from gift.runtime.errors import UsageError

S = TypeVar("S", bound=msgspec.Struct)


def resolve(base: S, config: str | os.PathLike[str] | None = None, overrides: Mapping[str, Any] | None = None) -> S:
    """`base`, then the file (TOML, YAML or JSON), then the overrides, whose keys are dotted: `score.keep`."""
    known = {key: kind for key, kind, _ in describe(type(base))}
    tree = msgspec.to_builtins(base)
    for key, value in {
        **dict(_flattened(_read(config) if config else {})),
        **dict(_flattened(overrides or {})),
    }.items():
        is_entry = isinstance(known.get(key.rpartition(".")[0]), inspect.DictType)
        if isinstance(known.get(key), inspect.DictType):
            raise UsageError(f"Set one entry of `{key}` at a time, as in `{key}.NAME=2`.")
        if key not in known and not is_entry:
            raise UsageError(f"There is no setting `{key}`. Did you mean `{_nearest(key, list(known))}`?")
        *sections, name = key.split(".")
        branch = tree
        for section in sections:
            branch = branch[section]
        branch[name] = _parsed(value, known[key]) if isinstance(value, str) and not is_entry else value
    try:
        return msgspec.convert(tree, type(base), strict=False)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$.")
        raise UsageError(f"The setting `{place or '`'} is wrong: {problem[0].lower()}{problem[1:]}.") from error


def pairs(texts: Sequence[str]) -> dict[str, str]:
    if malformed := [text for text in texts if "=" not in text]:
        raise UsageError(f"Write KEY=VALUE, not {malformed[0]!r}.")
    return {key.strip(): value.strip() for key, _, value in (text.partition("=") for text in texts)}


def describe(section: Any, prefix: str = "") -> Iterator[tuple[str, inspect.Type, str]]:
    """(dotted key, type, description) of every setting."""
    info = section if isinstance(section, inspect.StructType) else inspect.type_info(section)
    for field in info.fields:  # type: ignore[attr-defined]
        if isinstance(field.type, inspect.StructType):
            yield from describe(field.type, f"{prefix}{field.name}.")
        else:
            yield prefix + field.name, field.type.type, field.type.extra_json_schema["description"]


def _nearest(key: str, known: list[str]) -> str:
    def likeness(other: str) -> float:
        forms = (other, other.rpartition(".")[2]) if "." not in key else (other,)
        return max(difflib.SequenceMatcher(None, key.lower(), form).ratio() for form in forms)

    return max(known, key=likeness)


def _parsed(text: str, kind: inspect.Type) -> Any:
    if isinstance(kind, inspect.VarTupleType):
        return [part.strip(" \"'") for part in text.strip("[]").split(",") if part.strip()]
    if isinstance(kind, inspect.BoolType):
        return {"yes": True, "on": True, "no": False, "off": False}.get(text.lower(), text)
    if isinstance(kind, inspect.UnionType) and text.lower() in ("", "none", "null"):
        return None
    return os.path.abspath(text) if re.match(r"\.\.?/", text) else text  # So that a later run may start elsewhere.


def _flattened(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in tree.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _read(config: str | os.PathLike[str]) -> dict[str, Any]:
    from gift.runtime.errors import InputError
    from gift.transforms.engine.notices import say
    from gift.transforms.ingest.text.encoding import decode_text

    path = Path(config)
    formats: dict[str, Any] = {
        ".toml": msgspec.toml,
        ".json": msgspec.json,
        ".yaml": msgspec.yaml,
        ".yml": msgspec.yaml,
    }
    if path.suffix.lower() not in formats:
        raise UsageError(f"{path} should end in .toml, .yaml or .json.")
    try:
        read = decode_text(path.read_bytes())
        say(read.notices(str(path), "settings"))
        return formats[path.suffix.lower()].decode(read.text, type=dict[str, Any] | None) or {}
    except (OSError, InputError, msgspec.MsgspecError) as error:
        raise UsageError(f"Cannot read the settings in {path}: {error}") from error
