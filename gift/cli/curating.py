"""`gift report`, `review`, `export` and `forget`."""

import contextlib
import shlex
from typing import Any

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
@click.option("--reviewer", metavar="NAME", help="Who decides, unless the page names someone. Default: your login.")
def review(folder: str, port: int, reviewer: str | None) -> None:
    """Correct scenes, and accept, reject and edit records, in a local page."""
    from gift.review.server import ReviewServer

    with ReviewServer(folder, port, reviewer) as server, contextlib.suppress(KeyboardInterrupt):
        click.echo(f"Open {server.url} in a browser. Ctrl+C stops; every decision is already saved.")
        server.serve_forever()
    click.echo(f"\nNext, to put decisions and corrections into the shards: gift shard --out {shlex.quote(folder)}")


@click.command()
@click.argument("folder", metavar="DIR")
@click.option(
    "--format",
    "name",
    required=True,
    help="llama-factory, ms-swift, trl, trl-dpo, llava, webdataset, jsonl, csv or croissant.",
)
@click.option("--to", "target", required=True, metavar="DIR", help="A new or empty folder.")
@click.option("--media/--no-media", default=True, help="Without media, records name their source and times only.")
@click.option(
    "--inputs",
    metavar="NAMES",
    help="What the model takes in, such as video,image,audio. For a trainer, the default is video,image.",
)
@click.option(
    "--response",
    type=click.Choice(["steps", "answer", "reasoning"]),
    help="The answer and its steps (the default), the answer alone, or the steps in <think> and then the answer.",
)
@click.option("--kind", multiple=True, type=click.Choice(["traits", "joint", "sampler", "reactions"]))
@click.option("--task", multiple=True, help="Such as listener. Like the next five, it may be repeated.")
@click.option("--split", multiple=True, help="train, validation or test.")
@click.option("--modality", multiple=True, help="An input, such as audio; or a kind of evidence, such as face.")
@click.option("--verdict", multiple=True, help="supported, where every step is; or unverified.")
@click.option("--writer", multiple=True, help="composer, or a model's name.")
@click.option("--review", multiple=True, help="accepted, edited or unreviewed.")
@click.option("--min-confidence", type=click.FloatRange(0, 1), help="Of the least sure evidence that a record cites.")
@click.option("--limit", type=click.IntRange(0), help="A fixed random draw of this many records.")
@json_option
def export(
    folder: str, name: str, target: str, media: bool, inputs: str | None, response: Any, as_json: bool, **filters: Any
) -> None:
    """Write the records in another trainer's format, with its configuration."""
    from gift.exports.writing import Request, write_export

    done = write_export(folder, target, Request(name, media, inputs, response, filters))
    if as_json:
        echo_json(done)
    else:
        click.echo("\n".join([f"Wrote {done.records} records to {target}", *done.lines()]))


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
