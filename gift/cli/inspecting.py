"""Commands that look at a dataset or at the set-up."""

import itertools

import click

from gift.cli.options import echo_json, echo_table, json_option, settings_options

_MOST_FAULTS = 100


@click.command()
@click.argument("folder", metavar="DIR")
@json_option
def validate(folder: str, as_json: bool) -> None:
    """Recheck a dataset's schemas, references and checksums."""
    from gift.integrity import find_faults
    from gift.schemas.dataset import Dataset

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
@click.argument("folder", metavar="DIR")
@click.argument("statements", metavar="FILE")
@click.option("--to", "target", metavar="VERDICTS", required=True, help="The JSONL file to write.")
@json_option
def check(folder: str, statements: str, target: str, as_json: bool) -> None:
    """Hold anyone's statements against DIR's scenes.

    FILE is a table with `video` and `response`, and optionally `question`, `start` and `end`.
    VERDICTS gets a line for each of its rows, in order. A row is supported only when every step of it is.
    """
    from gift import checking
    from gift.cli.escaping import on_one_line

    rows = checking.check(folder, statements, to=target)
    counts = {
        verdict: sum(row.verdict == verdict for row in rows) for verdict in ("supported", "contradicted", "unverified")
    }
    problems = [row.error for row in rows if row.error]
    if as_json:
        echo_json({"rows": len(rows), **counts, "not_checked": problems})
        return
    click.echo(f"{len(rows)} rows: {', '.join(f'{count} {verdict}' for verdict, count in counts.items())}.")
    for problem in problems[:_MOST_FAULTS]:
        click.echo(f"Not checked: {on_one_line(problem)}", err=True)


@click.command()
@click.option("--preset", type=click.Choice(["tiny", "base", "paper"]), help="List a training preset's instead.")
@json_option
def settings(preset: str | None, as_json: bool) -> None:
    """List every setting, with its default."""
    import functools

    from gift.model.settings import PRESETS
    from gift.pipelines.settings import Settings
    from gift.settings import describe

    base = PRESETS[preset] if preset else Settings()
    rows = [(key, functools.reduce(getattr, key.split("."), base), about) for key, _, about in describe(type(base))]
    if as_json:
        echo_json([{"key": key, "default": default, "description": about} for key, default, about in rows])
    else:
        echo_table([(key, about, default) for key, default, about in rows])


@click.command()
@click.argument("target", metavar="DIR|FILE")
@click.option(
    "--train", metavar="FILE", help="Questions to fit the text-only model on. Default: the training file beside FILE."
)
@click.option("--language-model", metavar="NAME", help="The blind language model, or `none`. Default: SmolLM2-135M.")
@click.option("--model-limit", default=300, type=click.IntRange(1), help="Questions to put to it (all, with --hard).")
@click.option("--hard", metavar="FILE", help="Write the questions that every blind predictor fails, as JSONL.")
@json_option
def audit(
    target: str, train: str | None, language_model: str | None, model_limit: int, hard: str | None, as_json: bool
) -> None:
    """Measure what can be answered without the video."""
    from gift import auditing

    model = None if language_model == "none" else language_model or auditing.LANGUAGE_MODEL
    found = auditing.audit(target, train=train, language_model=model, model_limit=model_limit, hard=hard)
    if as_json:
        echo_json(found)
        return
    click.echo(f"{found.questions} questions, {found.multiple_choice} of them multiple choice with a known answer")
    verdicts = [(b.accuracy.count, "SHORTCUT" * b.finds_shortcut) for b in found.blind]
    if found.blind:
        rows = [(*row, *verdict) for row, verdict in zip(found.blind_rows(), verdicts, strict=True)]
        echo_table([("blind predictor", "accuracy", "95% interval", "chance", "questions", ""), *rows])
    for title, tops in (("Commonest label", found.balance), ("Commonest answer", found.repetition)):
        click.echo(title)
        echo_table([(top.group, f"{top.share:.1%} of {top.count}", top.value[:70]) for top in tops])
    click.echo(
        f"In two splits: {found.videos_in_two_splits} videos, {found.questions_in_two_splits} answered questions"
    )
    for problem in found.unreadable_rows:
        click.echo(f"Not read: {problem}", err=True)


@click.command()
@click.option("--fetch", is_flag=True, help="Fetch and convert what is missing, so that later runs need no network.")
@settings_options
@json_option
def doctor(fetch: bool, config: str | None, overrides: tuple[str, ...], as_json: bool) -> None:
    """Say what this machine lacks, and how to get it."""
    from gift.doctor import examine
    from gift.pipelines.settings import Settings
    from gift.settings import pairs, resolve

    findings = list(examine(resolve(Settings(), config, pairs(overrides)), fetch=fetch))
    echo_json(findings) if as_json else echo_table([(found.state, found.subject, found.detail) for found in findings])
    if any(found.state == "broken" for found in findings):
        raise SystemExit(1)


COMMANDS = [validate, check, audit, settings, doctor]
