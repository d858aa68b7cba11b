"""`gift build`, and one command for each stage."""

from typing import Any

import click

from gift.cli.options import echo_json, json_option, settings_options, stacked
from gift.cli.summary import echo_forecast, echo_summary
from gift.pipelines.stages import STAGES

_run_options = stacked(
    click.option("--out", required=True, metavar="DIR", help="The dataset's folder or bucket URL."),
    settings_options,
    click.option("--runner", metavar="NAME", help="local (the default), flink, dataflow, or a Beam runner's name."),
    click.option("--drop-missing", is_flag=True, help="Go on even if most of the dataset's sources are missing."),
    json_option,
    click.argument("beam_options", nargs=-1, type=click.UNPROCESSED, metavar="[-- BEAM OPTIONS]"),
)
_source_options = stacked(
    click.argument("source"),
    click.option("--questions", multiple=True, metavar="[FORMAT:]FILE", help="Your questions, or a corpus's."),
    click.option("--labels", multiple=True, metavar="[FORMAT:]FILE", help="Your emotion labels, or a corpus's."),
    click.option("--column", "columns", multiple=True, metavar="FIELD=COLUMN", help="Where a field is in --labels."),
)


@click.command()
@_source_options
@click.option(
    "--until", type=click.Choice([*STAGES, "train"]), default="shard", metavar="STAGE", help="The last stage to run."
)
@click.option(
    "--dry-run", is_flag=True, help="Estimate time, storage and tokens from a sample, and build nothing more."
)
@click.option("--job-request", type=click.File("w"), help="Write the request that Dataflow would be sent, and stop.")
@_run_options
def build(until: str, dry_run: bool, job_request: Any, **options: Any) -> None:
    """Build a dataset from a file, folder, glob, bucket or manifest.

    SOURCE `demo:` is a small corpus that gift fetches. `--until train` also trains the tiny preset, under DIR/run.
    """
    if job_request:
        from gift.building.job_request import dataflow_request

        if until == "train":
            raise click.UsageError("Training is not part of the job, so --job-request cannot go --until train.")
        request = dataflow_request(_new_plan(options), options["out"].rstrip("/"), until, options["beam_options"])
        job_request.write(request.json())
        return
    if dry_run:
        from gift.building.estimate import forecast
        from gift.runtime import storage

        echo = echo_json if options["as_json"] else echo_forecast
        echo(forecast(_new_plan(options), storage.absolute(options["out"])))
        return
    if until == "train" and "://" in options["out"]:
        raise click.UsageError("--until train needs a local --out. For a bucket, run `gift train` afterwards.")
    _run(_new_plan(options), "shard" if until == "train" else until, options)
    if until == "train":
        from gift.cli.learning import echo_losses
        from gift.learning import vegas
        from gift.schemas.dataset import Dataset

        run = f"{options['out']}/run/{Dataset(options['out']).manifest.checksum[:8]}"
        losses = vegas.train(options["out"], run)
        if not options["as_json"]:
            echo_losses(losses, run, options["out"])


@click.command(help=STAGES["ingest"])
@_source_options
@_run_options
def ingest(**options: Any) -> None:
    _run(_new_plan(options), "ingest", options)


def _stage_command(name: str) -> click.Command:
    @click.command(name, help=f"{STAGES[name]}\n\nEarlier stages run first where they have not yet.")
    @_run_options
    def command(**options: Any) -> None:
        from gift import api
        from gift.settings import pairs

        overrides = pairs(options["overrides"])
        _echo(api.run_stage(name, options["out"], options["config"], overrides, **_launch(options)), options)

    return command


def _new_plan(options: dict[str, Any]) -> Any:
    from gift import api
    from gift.demo import demo_corpus
    from gift.settings import pairs

    if options["beam_options"] and not options["beam_options"][0].startswith("--"):
        raise click.UsageError(
            f"Got a second source, {options['beam_options'][0]}. Give one folder, or quote the glob."
        )
    source = demo_corpus() if options["source"] == "demo:" else options["source"]
    files = options["questions"], options["labels"], pairs(options["columns"])
    return api.make_plan(source, *files, options["config"], pairs(options["overrides"]), options["beam_options"])


def _launch(options: dict[str, Any]) -> dict[str, Any]:
    return {name: options[name] for name in ("runner", "beam_options", "drop_missing")}


def _run(plan: Any, until: str, options: dict[str, Any]) -> None:
    from gift import api

    _echo(api.run(plan, options["out"], until=until, **_launch(options)), options)


def _echo(summary: Any, options: dict[str, Any]) -> None:
    echo = echo_json if options["as_json"] else echo_summary
    echo(summary)


COMMANDS = [build, ingest, *(_stage_command(name) for name in STAGES if name != "ingest")]
