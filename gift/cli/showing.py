"""`gift show`."""

import shutil

import click

from gift.cli.escaping import on_one_line
from gift.cli.options import echo_json, json_option

_WIDEST = 120


@click.command()
@click.argument("folder", metavar="DIR")
@click.argument("source")
@click.option("--sheet", metavar="FILE.png", help="Also draw a row of face pictures for each person.")
@json_option
def show(folder: str, source: str, sheet: str | None, as_json: bool) -> None:
    """Print a source's people, and its dialogue like a script.

    SOURCE is its path or URL, its file name with or without the extension, or its source_id.
    It reads the shards, or a later run that stopped at `people` or after, and computes nothing.
    """
    from gift.cli.script_text import script_text
    from gift.runtime import storage
    from gift.showing.finding import find_source
    from gift.showing.script import script_of

    stored, faces_sought, videos = find_source(folder, source)
    script = script_of(stored, faces_sought=faces_sought)
    if sheet is not None:
        from gift.showing.sheet import check_sheet_target, contact_sheet

        target = storage.absolute(sheet)
        check_sheet_target(target)
        storage.write(target, contact_sheet(script, stored.clips))
    if as_json:
        echo_json(script)
    else:
        click.echo(script_text(script, min(shutil.get_terminal_size((_WIDEST, 0)).columns, _WIDEST)))
    if sheet is not None:
        click.echo(f"\nWrote the contact sheet to {on_one_line(sheet)}", err=as_json)
        if target.startswith(f"{videos}/") and not target.startswith(f"{storage.absolute(folder)}/"):
            click.echo("Note: it lies among the sources, so move it, or the next build takes it for one.", err=True)


COMMANDS = [show]
