"""Options and output that several commands share."""

from collections.abc import Callable, Sequence
from typing import Any

import click

from gift.cli.escaping import escaped

Decorator = Callable[[Any], Any]


def stacked(*decorators: Decorator) -> Decorator:
    def decorate(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of text.")
settings_options = stacked(
    click.option("--config", metavar="FILE", help="Settings in TOML, YAML or JSON."),
    click.option(
        "--set", "overrides", multiple=True, metavar="KEY=VALUE", help="One setting; `gift settings` lists them."
    ),
)


def echo_json(value: object) -> None:
    import msgspec

    click.echo(escaped(msgspec.json.format(msgspec.json.encode(value)).decode()))


def echo_table(rows: Sequence[Sequence[object]]) -> None:
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        click.echo("  " + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
