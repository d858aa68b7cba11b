"""`gift report`, `review`, `export` and `forget`."""

import contextlib
import shlex

import click

from gift.cli.options import echo_json, json_option


@click.command()
@click.argument("folder", metavar="DIR")
@json_option
def report(folder: str, as_json: bool) -> None:
    """Write the static report again."""
    from gift.report import write_report

    path = write_report(folder)
    echo_json({"report": path}) if as_json else click.echo(path)


@click.command()
@click.argument("folder", metavar="DIR")
@click.option("--port", type=click.IntRange(0, 65535), default=8765, show_default=True, help="0 takes any free one.")
def review(folder: str, port: int) -> None:
    """Watch, accept, reject and edit records in a local page."""
    from gift.review.server import ReviewServer

    with ReviewServer(folder, port) as server, contextlib.suppress(KeyboardInterrupt):
        click.echo(f"Open {server.url} in a browser. Ctrl+C stops; every decision is already saved.")
        server.serve_forever()
    click.echo(f"\nNext, to put the decisions into the shards: gift shard --out {shlex.quote(folder)}")


@click.command()
@click.argument("folder", metavar="DIR")
@click.option(
    "--format", "name", required=True, help="llava, llama-factory, ms-swift, trl, webdataset, jsonl, csv or croissant."
)
@click.option("--to", "target", required=True, metavar="DIR", help="A new or empty folder.")
@click.option("--media/--no-media", default=True, help="Without media, records name their source and times only.")
@click.option("--kind", "kinds", multiple=True, type=click.Choice(["traits", "joint", "sampler", "reactions"]))
@json_option
def export(folder: str, name: str, target: str, media: bool, kinds: tuple[str, ...], as_json: bool) -> None:
    """Write the records in another trainer's format."""
    from gift import exports

    count = exports.export(folder, name, target, media=media, kinds=kinds)
    echo_json({"records": count, "to": target}) if as_json else click.echo(f"Wrote {count} records to {target}")


@click.command()
@click.argument("folder", metavar="DIR")
@click.argument("source")
@json_option
def forget(folder: str, source: str, as_json: bool) -> None:
    """Remove a source, and keep it out of later builds.

    SOURCE is its path, its file name or its source_id.
    """
    from gift import api

    source_id = api.forget(folder, source)
    message = f"Forgot {source} ({source_id}). Earlier exports and training runs still hold it."
    echo_json({"forgotten": source_id}) if as_json else click.echo(message)


COMMANDS = [report, review, export, forget]
