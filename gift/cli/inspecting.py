"""Commands that look at a dataset or at the set-up."""

import itertools

import click

from gift.cli.options import echo_json, echo_table, json_option

_MOST_FAULTS = 100


@click.command()
@click.argument("folder", metavar="DIR")
@json_option
def validate(folder: str, as_json: bool) -> None:
    """Recheck a dataset's schemas, references and checksums."""
    from gift.schemas.dataset import Dataset
    from gift.schemas.integrity import find_faults

    dataset = Dataset(folder)
    faults = list(itertools.islice(find_faults(dataset), _MOST_FAULTS))
    if as_json:
        echo_json({"valid": not faults, "records": dataset.count(), "clips": dataset.count("clips"), "faults": faults})
    else:
        click.echo(
            "\n".join(faults) or f"{folder} is valid: {dataset.count()} records on {dataset.count('clips')} clips."
        )
    if faults:
        raise SystemExit(1)


@click.command()
@json_option
def settings(as_json: bool) -> None:
    """List every setting, with its default."""
    import functools

    from gift.pipelines.settings import Settings
    from gift.settings import describe

    rows = [(key, functools.reduce(getattr, key.split("."), Settings()), about) for key, _, about in describe(Settings)]
    if as_json:
        echo_json([{"key": key, "default": default, "description": about} for key, default, about in rows])
    else:
        echo_table([(key, about, default) for key, default, about in rows])


COMMANDS = [validate, settings]
