"""The public surface as plain data, so that a release's can be stored and compared."""

import inspect

import click
import msgspec

import gift
from gift.cli import main


def commands():
    return {"": _parameters(main)} | {name: _parameters(command) for name, command in main.commands.items()}


def _parameters(command):
    found = {}
    arguments = [parameter for parameter in command.params if isinstance(parameter, click.Argument)]
    for parameter in command.params:
        info = parameter.to_info_dict()
        facts = {
            "required": parameter.required,
            "repeats": bool(parameter.multiple or parameter.nargs == -1),
            "is_flag": bool(info.get("is_flag")),
            "default": info["default"] if isinstance(info["default"], str | int) else None,
            "choices": list(info["type"].get("choices", [])),
        }
        if parameter in arguments:
            found[f"argument {arguments.index(parameter) + 1}"] = facts
        else:
            found |= dict.fromkeys([*parameter.opts, *parameter.secondary_opts], facts)
    return found


def callables():
    found = {}
    for name in gift.__all__:
        value = getattr(gift, name)
        if inspect.isclass(value) and issubclass(value, Exception):
            found[name] = []
            continue
        found[name] = _signature(value)
        if inspect.isclass(value):
            for method, function in inspect.getmembers(value, inspect.isfunction):
                if not method.startswith("_"):
                    found[f"{name}.{method}"] = _signature(function)
    return found


def _signature(function):
    return [
        {
            "name": parameter.name,
            "positional": parameter.kind != parameter.KEYWORD_ONLY,
            "default": _default(parameter),
        }
        for parameter in inspect.signature(function).parameters.values()
    ]


def _default(parameter):
    if parameter.kind == parameter.VAR_KEYWORD:
        return "{}"
    return None if parameter.default is parameter.empty else repr(parameter.default)


def fields(value):
    """The dotted names of all that a returned struct holds."""
    if isinstance(value, list):
        return {name for item in value for name in fields(item)}
    if not isinstance(value, msgspec.Struct):
        return set()
    names = set(value.__struct_fields__)
    return names | {f"{name}.{inner}" for name in names for inner in fields(getattr(value, name))}
